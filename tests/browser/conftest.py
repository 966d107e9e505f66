import os
from contextlib import ExitStack

import pytest
from playwright.sync_api import Error, expect

from tests.support.driving import APP, WINDOW, chromium, server

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def browser():
    with ExitStack() as stack:
        try:
            launched = stack.enter_context(chromium())
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("Install Chromium, or run `playwright install chromium`.")
        yield launched


@pytest.fixture(scope="session")
def url(browser, tmp_path_factory):
    """Started away from the checkout, so that the command must find its own files."""
    with server(APP, cwd=tmp_path_factory.mktemp("elsewhere")) as (address, _):
        yield address


@pytest.fixture
def page(browser):
    """Fails the test if the page shows an exception or asks another host for anything."""
    context, elsewhere = browser.new_context(viewport=WINDOW), []
    context.route(
        lambda address: not address.startswith(("http://127.0.0.1:", "blob:", "data:", "file:")),
        lambda route: (elsewhere.append(route.request.url), route.abort()),
    )
    opened = context.new_page()
    yield opened
    exceptions = opened.get_by_test_id("stException").count()
    context.close()
    assert not exceptions
    assert not elsewhere
