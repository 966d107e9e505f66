import pytest
from playwright.sync_api import expect

from ppu_core.base.paths import APP_ROOT
from tests.support.driving import APP, server, settle

pytestmark = pytest.mark.slow


def test_a_ten_line_plugin_is_on_the_scoreboard(page, tmp_path):
    plugin = APP_ROOT / "examples" / "plugin.py"
    assert len(plugin.read_text().splitlines()) <= 10
    with server([*APP[:-1], "--plugin", str(plugin), APP[-1]], cwd=tmp_path) as (url, _):
        page.goto(f"{url}/scoreboard?data=rings&classifier=lda&n_seeds=2&n_members=4")
        settle(page)
        expect(page.locator(".js-plotly-plot").first).to_contain_text("Member spread")
        expect(page.get_by_text("Members: Linear discriminant")).to_be_visible()
