import os
from contextlib import ExitStack, contextmanager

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


@contextmanager
def _watched_page(browser, **device):
    """Fails the test if the page shows or throws an exception, or calls on another host."""
    context, faults = browser.new_context(**device), []
    context.route(
        lambda address: not address.startswith(("http://127.0.0.1:", "blob:", "data:", "file:")),
        lambda route: (faults.append(route.request.url), route.abort()),
    )
    opened = context.new_page()
    opened.on("pageerror", lambda error: faults.append(error.stack))
    yield opened
    exceptions = opened.get_by_test_id("stException").count()
    context.close()
    assert not exceptions
    assert not faults


@pytest.fixture
def page(browser):
    with _watched_page(browser, viewport=WINDOW) as opened:
        yield opened


@pytest.fixture
def phone(browser):
    screen = {"width": 390, "height": 844}
    with _watched_page(browser, viewport=screen, has_touch=True, is_mobile=True) as opened:
        yield opened
