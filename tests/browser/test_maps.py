"""How maps look, and what they leave behind."""

import io
import sys

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from ppu_core.base.paths import APP_ROOT
from tests.browser.actions import download, hover, maps, nudge, pictures, refit, upload, visit
from tests.support import simulated
from tests.support.driving import server, settle

QUICK = "classifier=naive_bayes&problem=blobs&n_members=8&resolution=30"


def colour_bar(page):
    return page.locator(".ppu-bar").last.inner_text()


def test_a_colour_scale_holds_until_it_is_refitted(page, url):
    visit(page, f"{url}/?{QUICK}&n_samples=20")
    opening, button = colour_bar(page), page.get_by_role("button", name="Refit colours")
    expect(button).to_be_hidden()
    nudge(page, "Sample size", "End")
    held = pictures(page)
    assert colour_bar(page) == opening
    refit(page)
    fitted = colour_bar(page), pictures(page)
    assert fitted[0] != opening
    assert fitted[1] != held
    expect(button).to_be_hidden()
    visit(page, page.url)
    assert (colour_bar(page), pictures(page)) == fitted


def test_the_dark_theme_has_light_text_and_saves_the_same_png(page, url):
    def saved():
        page.get_by_role("button", name="Save the figure").click()
        return np.array(Image.open(io.BytesIO(download(page, "PNG, as on screen"))).convert("RGB"))

    visit(page, f"{url}/?{QUICK}")
    light = saved()
    page.emulate_media(color_scheme="dark")
    visit(page, page.url)
    heading = page.locator(".ppu-heading").first
    assert np.array(Image.open(io.BytesIO(heading.screenshot())).convert("L")).mean() < 100
    assert heading.evaluate("one => getComputedStyle(one).color.match(/\\d+/)[0] > 200")
    assert np.array_equal(saved(), light)

    assert light.shape[1] > 2 * 2 * maps(page).first.bounding_box()["width"]
    for half in np.array_split(light, 2, axis=1):
        assert (np.ptp(half, axis=2) > 20).mean() > 0.1  # A map's colours,
        assert (half[:70].max(axis=2) < 50).any()  # and its heading.


def test_maps_and_films_work_under_a_base_path(page):
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.baseUrlPath=a/b"]
    with server([*command, "--server.port"], "/a/b", cwd=APP_ROOT) as (address, _):
        for path in (f"/?{QUICK}", f"?{QUICK}", f"/decomposition?{QUICK}"):
            with page.expect_response("**/ppu/film/**", timeout=120_000) as film:
                visit(page, address + path)
            assert film.value.ok
            assert film.value.url.startswith(f"{address}/ppu/film/")
            assert pictures(page)


def test_a_refusal_leaves_no_map_behind(page, url):
    visit(page, f"{url}/?classifier=svm&n_samples=20&n_members=256&resolution=30")
    nudge(page, "Sample size", "End")
    expect(page.get_by_test_id("stAlertContentError")).to_be_visible()
    expect(maps(page)).to_have_count(0)
    nudge(page, "Sample size", "Home")
    expect(maps(page)).to_have_count(2)


def test_a_tables_names_stay_text_on_a_map(page, url):
    trap = "<img src=x> <b>y</b> &amp;"
    table = simulated.plain(80, 0).rename(columns={"x1": trap}).replace({"yes": trap, "no": "0"})
    visit(page, f"{url}/?{QUICK}")
    page.get_by_text("Use your own table").click()
    upload(page, "Two numeric columns", table.to_csv(index=False))
    expect(page.get_by_text("on 80 points")).to_be_visible()
    settle(page)
    shown = page.locator("[data-ppu-map]")
    expect(shown.locator(".ppu-title").filter(has_text=trap).first).to_be_visible()
    expect(shown.locator(".ppu-entry").filter(has_text=trap).first).to_be_visible()
    assert any(trap in label for label in hover(page, 0, 0.5, 0.5)[1])
    expect(shown.locator("img, b")).to_have_count(0)


@pytest.mark.parametrize("width", [1366, 390])
@pytest.mark.parametrize("path", ["", "second-order"])
def test_the_tools_cover_nothing(page, url, path, width):
    page.set_viewport_size({"width": width, "height": 768})
    visit(page, f"{url}/{path}?{QUICK}")
    covered = page.locator(".ppu-maps").evaluate(
        """maps => {
            maps.querySelector('.ppu-badge').textContent = 'Preview at 10000, 16 members';
            const tools = maps.querySelector('.ppu-tools').getBoundingClientRect();
            const parts = 'canvas, .ppu-heading, .ppu-title, .ppu-tick, .ppu-entry';
            return [...maps.querySelectorAll(parts)].filter(part => {
                const {left, right, top, bottom} = part.getBoundingClientRect();
                return left < tools.right && right > tools.left
                    && top < tools.bottom && bottom > tools.top;
            }).map(part => part.outerHTML);
        }"""
    )
    assert not covered
