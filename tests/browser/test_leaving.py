"""An upload outlasts an idle visitor and a dropped connection, but not a closed tab."""

import re
import time

import pytest
from playwright.sync_api import expect

from tests.browser.actions import download, upload, visit
from tests.support import simulated
from tests.support.driving import APP, server, settle

KEEP_SECONDS = 4

# A plug-in runs inside the server, so it can tell when a table's memory really goes.
WITNESS = """
import pathlib, weakref
import ppu_core as ppu
from ppu_core.ui import uploads

def read_table(*arguments, read=uploads.read_table, **options):
    frame = read(*arguments, **options)
    weakref.finalize(frame, pathlib.Path("freed").touch)
    return frame

uploads.read_table = read_table
ppu.register_method("spread", lambda p: p[0, :, 0])
"""
KEEP_SOCKETS = """
window.sockets = [];
window.WebSocket = class extends WebSocket {
  constructor(...given) { super(...given); sockets.push(this); }
};
"""


def held_downloads(context, url):
    metrics = context.request.get(f"{url}/_stcore/metrics?families=cache_memory_bytes").text()
    return sum(map(int, re.findall(r"media_file_storage.*} (\d+)", metrics)))


@pytest.mark.slow
def test_an_upload_is_freed_only_after_its_visitor_has_left(browser, tmp_path, monkeypatch):
    (tmp_path / "witness.py").write_text(WITNESS)
    monkeypatch.setenv("STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL", str(KEEP_SECONDS))
    command, freed = [*APP[:2], "--plugin", "witness.py", APP[2]], tmp_path / "freed"
    with server(command, cwd=tmp_path) as (url, _), browser.new_context() as context:
        page = context.new_page()
        page.add_init_script(KEEP_SOCKETS)
        visit(page, f"{url}/?n_members=4&resolution=20&classifier=naive_bayes")
        page.get_by_text("Use your own table").click()
        upload(page, "Two numeric", simulated.plain(123, 0).to_csv(index=False))
        expect(page.get_by_text("on 123 points")).to_be_visible()

        page.wait_for_timeout(1500 * KEEP_SECONDS)
        page.evaluate("sockets[0].close()")
        page.wait_for_function("sockets[1]?.readyState === WebSocket.OPEN")
        page.wait_for_timeout(1500 * KEEP_SECONDS)
        settle(page)
        page.get_by_role("button", name="Download").first.click()
        assert download(page, "Grid (CSV)")
        expect(page.get_by_text("on 123 points")).to_be_visible()
        assert held_downloads(context, url)
        assert not freed.exists()

        page.close()
        deadline = time.monotonic() + 30
        while not freed.exists() or held_downloads(context, url):
            assert time.monotonic() < deadline
            time.sleep(0.2)
