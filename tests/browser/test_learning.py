import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.actions import (
    choose,
    click_map,
    download,
    maps,
    nudge,
    pictures,
    refit,
    upload,
    visit,
)
from tests.support import simulated
from tests.support.driving import ANY_CHART, settle


@pytest.mark.parametrize(
    ("path", "finding"), [("titanic", "still masked."), ("sensitivity", "as sample size goes")]
)
def test_a_page_opens_with_its_charts_and_its_finding_in_the_window(page, url, path, finding):
    visit(page, f"{url}/{path}")
    sentence = page.get_by_text(finding)
    for shown in [*page.locator(ANY_CHART).all(), sentence]:
        expect(shown).to_be_in_viewport(ratio=1)
    assert sentence.bounding_box()["y"] > 0.7 * page.viewport_size["height"]


def test_a_sweep_plays_without_the_server_and_downloads(page, url):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", sent.append))
    visit(page, f"{url}/sensitivity?classifier=knn&n_seeds=2")
    page.get_by_role("textbox", name="Values").fill("30, 100, 400")
    page.keyboard.press("Enter")
    expect(page.get_by_text("3 values × 2 seeds = 6 runs")).to_be_visible()
    settle(page)
    refit(page)
    film = page.get_by_role("group", name="Maps: sweep film")
    first, before = pictures(film), len(sent)
    film.get_by_role("button", name="Play").click()
    expect(film.locator(".ppu-headings")).to_contain_text("400")
    expect(film.get_by_role("button", name="Play")).to_be_visible()
    assert pictures(film) != first
    film.get_by_role("slider").press("Home")
    expect(film.locator(".ppu-headings")).to_contain_text("30")
    assert pictures(film) == first
    assert len(sent) == before

    page.get_by_role("button", name="Download").first.click()
    runs = pd.read_csv(io.BytesIO(download(page, "Numbers per seed")))
    assert runs[["n_samples", "seed"]].values.tolist() == [
        [n, s] for s in (0, 1) for n in (30, 100, 400)
    ]
    assert set(runs["knn.n_neighbors"]) == {5}


def test_edits_undo_and_travel_in_the_link(page, url):
    visit(page, f"{url}/?problem=blobs&classifier=logistic&n_samples=50")
    page.get_by_role("radio", name="Add").click()
    settle(page)
    for total in (70, 90):
        click_map(page, 0, 0.5, 0.5)
        expect(page.get_by_text(f"on {total} points")).to_be_visible()
    settle(page)
    refit(page)
    added = pictures(page)
    report = page.get_by_test_id("stAlert").inner_text()
    assert re.search(r"[\d.]+ → [\d.]+", report)

    page.get_by_role("radio", name="Erase").click()
    settle(page)
    click_map(page, 1, 0.5, 0.5)
    assert pictures(page) != added
    page.get_by_role("button", name="Undo").click()
    settle(page)
    assert pictures(page) == added
    visit(page, page.url)
    assert pictures(page) == added
    assert page.get_by_test_id("stAlert").inner_text() == report


def test_two_columns_of_an_upload_stand_in_for_a_toy(page, url):
    visit(page, f"{url}/?point=0,0")
    page.get_by_text("Use your own table").click()
    upload(page, "Two numeric columns", simulated.plain(123, 0).to_csv(index=False))
    expect(page.get_by_text("on 123 points")).to_be_visible()
    expect(page.get_by_role("slider", name="Separation")).to_have_count(0)
    assert "point=" not in page.url
    choose(page, "Up", "x3")
    click_map(page, 0, 0.9, 0.5)
    expect(page.get_by_text("yes with mean probability")).to_be_visible()


def test_a_lesson_moves_its_one_control_and_explains(page, url):
    visit(page, f"{url}/lessons?lesson=noise")
    first = pictures(page)
    expect(page.get_by_role("slider")).to_have_count(1)
    nudge(page, "Sample size")
    refit(page)
    moved = pictures(page)
    assert moved != first
    visit(page, page.url)
    assert pictures(page) == moved
    whole = page.get_by_role("link", name="with all its controls")
    expect(whole).to_have_attribute("href", re.compile("n_samples=30"))
    page.get_by_test_id("stSidebar").get_by_text("Why?").click()
    expect(page.get_by_text("The epistemic map fades").first).to_be_visible()
    expect(page.get_by_text("the epistemic map's mean falls from").first).to_be_visible()
    page.get_by_role("radio", name="2").click()
    expect(page.get_by_role("slider", name="Class variance")).to_be_visible()


def test_points_added_in_a_lesson_survive_a_reload_and_travel_in_its_links(page, url):
    visit(page, f"{url}/lessons?noise.step=3")
    untouched = pictures(page)
    click_map(page, 1, 0.8, 0.2)
    expect(page.get_by_text("on 40 points")).to_be_visible()
    refit(page)
    added = pictures(page)
    visit(page, page.url)
    assert pictures(page) == added != untouched
    whole = page.get_by_role("link", name="with all its controls").get_attribute("href")
    visit(page, url + whole.removeprefix("."))
    assert pictures(page) == added


def test_a_click_on_a_labels_tracin_panel_follows_that_label(page, url):
    visit(page, f"{url}/tracin?resolution=30")
    # The third panel is the mean, which keeps the label.
    for panel, across, label in ((0, 0.3, 0), (2, 0.5, 0), (1, 0.5, 1), (0, 0.5, 0)):
        click_map(page, panel, across, 0.3)
        expect(page.get_by_text(f"Told class {label}.")).to_be_visible()
        expect(page.get_by_role("radio", name=f"as class {label}")).to_be_checked()
        assert f"label={label}" in page.url


def test_clicks_on_the_tracin_and_second_order_pages(page, url):
    visit(page, f"{url}/tracin?resolution=30")
    click_map(page, 0, 0.2, 0.2)
    expect(page.get_by_text("The point's loss goes from")).to_be_visible()
    visit(page, f"{url}/second-order?view=sandbox&classes=3&start=empty")
    for across in (0.3, 0.7):
        click_map(page, 0, across, 0.75)
    assert page.url.count("~") + page.url.count("%7E") == 1
    expect(page.get_by_text("Credal, by Hartley")).to_be_visible()


def test_the_keyboard_alone_walks_the_lessons_and_adds_points(page, url):
    visit(page, f"{url}/lessons?lesson=noise")
    page.get_by_role("button", name="Next").focus()
    for _ in range(2):
        page.keyboard.press("Enter")
        settle(page)
    page.get_by_role("textbox", name="Or type a point").focus()
    page.keyboard.type("0, 0\n")
    expect(page.get_by_text("on 40 points")).to_be_visible()
    page.keyboard.type("here\n")
    expect(page.get_by_text("A point is two numbers")).to_be_visible()
    page.get_by_role("button", name="Next").press("Enter")
    page.wait_for_url(re.compile("lesson=flexibility"))


def test_a_phone_shows_a_lessons_control_and_keeps_its_panels_readable(page, url):
    page.set_viewport_size({"width": 390, "height": 844})
    visit(page, f"{url}/lessons?lesson=noise")
    expect(page.get_by_role("button", name="Next")).to_be_in_viewport()
    expect(page.get_by_text("Sample size")).to_be_in_viewport()
    expect(page.get_by_test_id("stMain").get_by_text("Why?")).to_be_in_viewport()
    assert maps(page).first.bounding_box()["width"] > 140
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 390
