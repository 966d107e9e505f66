"""Figures for a paper, saved in a browser that can reach nothing but the app."""

import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import ppu_core as ppu
from tests.browser.actions import download, nudge, upload, visit

SVG = "{http://www.w3.org/2000/svg}"
QUICK = "classifier=knn&n_members=4&resolution=30"


def saved(page, name, item):
    page.get_by_role("button", name=f"Save the figure: {name}").click()
    return download(page, item)


def texts(svg):
    """With a space for each line break."""
    return [" ".join(text.itertext()) for text in svg.iter(f"{SVG}text")]


def test_maps_are_saved_white_at_a_columns_width_with_letters_and_a_caption(page, url):
    page.emulate_media(color_scheme="dark")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    visit(page, f"{url}/?{QUICK}&seed=7")
    nudge(page, "Class variance")
    assert not [address for address in asked if re.search("ppu/(figure|plotly)", address)]
    for item, millimetres in (("SVG, one column", 89), ("SVG, two columns", 183)):
        content = saved(page, "landscape", item)
        svg = ElementTree.fromstring(content)
        assert svg.get("width") == f"{millimetres}mm"
        assert "fill: rgb(255, 255, 255)" in svg.find(f"{SVG}rect").get("style")
        assert {"a", "b", "nats", "class 0", "learned boundary"} <= set(texts(svg))
        caption = max(texts(svg), key=len)
        assert caption.endswith(f"Seed 7. PPU Explorer {ppu.__version__}.")
        assert "Nearest neighbours" in caption
        assert "0.26" in caption
        points_per_unit = millimetres / 25.4 * 72 / float(svg.get("viewBox").split()[2])
        sizes = {float(size) for size in re.findall(rb"font-size: ([\d.]+)px", content)}
        assert {round(size * points_per_unit) for size in sizes} == {7, 8}
        assert not re.search(rb'href="(?!data:|#)', content)

    names = {}
    exec(saved(page, "landscape", "Python that redraws it"), names)
    lines = names["figure"].layout.annotations[-1].text
    assert lines.replace("<br>", " ") == caption


def test_a_plotly_chart_is_saved_as_it_is_now(page, url):
    visit(page, f"{url}/decomposition?view=jensen")
    nudge(page, "Truth")
    svg = ElementTree.fromstring(saved(page, "jensen", "SVG, one column"))
    assert svg.get("width") == "89mm"
    assert {"natural parameter θ", "tangent at the truth"} <= set(texts(svg))
    assert "a" not in texts(svg)
    assert "Truth: -1.4" in max(texts(svg), key=len)


def test_a_chart_of_a_scored_table_has_its_options_and_seed(page, url):
    visit(page, f"{url}/score")
    caption = max(
        texts(ElementTree.fromstring(saved(page, "coverage", "SVG, one column"))), key=len
    )
    assert caption.startswith("target: returned; max_error: 0.05")
    assert "Seed 0." in caption


def test_an_uploads_names_stay_text_and_its_rows_stay_out_of_the_caption(page, url):
    rows = [
        f"{at % 17}.125,{at % 7}.375,{'<b>$y$</b>' if at % 17 > 8 else 'R&D'}" for at in range(80)
    ]
    visit(page, f"{url}/?{QUICK}")
    page.get_by_text("Use your own table").click()
    upload(page, "Two numeric columns", "\n".join(["<i>wide</i>,high,kind", *rows]))
    page.get_by_role("button", name="Save the figure: landscape").click()
    expect(page.locator(".ppu-item")).to_have_text([re.compile("SVG")] * 2 + [re.compile("PNG")])
    found = texts(ElementTree.fromstring(download(page, "SVG, two columns")))
    assert {"<b>$y$</b>", "R&D", "<i>wide</i>"} <= set(found)
    assert max(found, key=len).startswith("Data: an uploaded table")
    assert not [text for text in found if ".125" in text or ".375" in text]


def test_in_the_html_download_every_panel_stands_under_its_title(page, url, tmp_path):
    visit(page, f"{url}/calibration?view=sets&resolution=30")
    page.get_by_role("button", name="Download").first.click()
    (file := tmp_path / "picture.html").write_bytes(download(page, "Picture (HTML)"))
    page.goto(file.as_uri())
    expect(page.locator(".gtitle")).to_have_count(3)
    for chart in page.locator(".js-plotly-plot").all():
        title, panel = (chart.locator(part).bounding_box() for part in (".gtitle", ".nsewdrag"))
        middles = [box["x"] + box["width"] / 2 for box in (title, panel)]
        assert middles[0] == pytest.approx(middles[1], abs=3)
