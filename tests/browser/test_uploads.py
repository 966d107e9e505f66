"""What a visitor uploads, edits and chooses is still there later, and only where it belongs."""

import io
import re

import pandas as pd
from playwright.sync_api import expect

from tests.browser.actions import choose, download, upload, visit
from tests.support import simulated
from tests.support.driving import WINDOW, settle

SMALL = "n_members=4&resolution=20&classifier=naive_bayes"
TABLE = simulated.plain(123, 0).rename(columns={"x3": "=salary"}).to_csv(index=False)


def press(page, label):
    page.get_by_role("button", name=label).first.click()
    settle(page)


def add_points(page):
    page.get_by_role("textbox", name="Or type a point").fill("0, 0")
    page.keyboard.press("Enter")
    settle(page)


def leave_and_go_back(page):
    here = page.url
    page.get_by_test_id("stHeader").get_by_text("Explore", exact=True).first.click()
    page.get_by_text("Compare", exact=True).filter(visible=True).click()
    page.wait_for_url(re.compile("/compare"))
    settle(page)
    while "/compare" in page.url:
        page.go_back()
        settle(page)
    assert page.url == here


def stored_uploads(page, url):
    """The bytes in Streamlit's own store of uploads."""
    metrics = page.request.get(f"{url}/_stcore/metrics?families=cache_memory_bytes")
    assert metrics.ok
    return sum(map(int, re.findall(r"UploadedFileManager.*} (\d+)", metrics.text())))


def test_undo_brings_fresh_samples_back_and_edits_stay_with_their_generator(page, url):
    visit(page, f"{url}/?{SMALL}&sampling=fresh&mode=add")
    add_points(page)
    expect(page.get_by_text("on 520 points")).to_be_visible()
    choose(page, "Generator", "Moons")
    expect(page.get_by_text("per member on 500 points")).to_be_visible()
    assert "edits=" not in page.url
    add_points(page)
    assert "sampling=auto" in page.url
    press(page, "Undo")
    expect(page.get_by_text("per member on 500 points")).to_be_visible()
    assert "sampling=fresh" in page.url


def test_an_upload_on_explore_outlasts_back_and_its_link_asks_for_it(page, browser, url):
    visit(page, f"{url}/?{SMALL}&mode=add")
    page.get_by_text("Use your own table").click()
    upload(page, "Two numeric columns", TABLE)
    choose(page, "Up", "=salary")
    add_points(page)
    leave_and_go_back(page)
    expect(page.get_by_text("on 143 points")).to_be_visible()
    assert stored_uploads(page, url) == 0
    press(page, "Download")
    grid = pd.read_csv(io.BytesIO(download(page, "Grid (CSV)")))
    assert list(grid) == ["x0", "'=salary", "p_no", "p_yes", "bregman"]
    page.keyboard.press("Escape")

    other = browser.new_page(viewport=WINDOW)
    visit(other, page.url)
    expect(other.get_by_text("This link needs the table")).to_be_visible()
    assert "salary" not in page.url + other.content()
    upload(other, "Two numeric columns", TABLE)
    expect(other.get_by_text("on 143 points")).to_be_visible()
    assert other.url == page.url
    other.close()

    press(page, "Remove")
    expect(page.get_by_text("held-out accuracy")).to_be_visible()
    assert not re.search("table=|edits=", page.url)
    upload(page, "Two numeric columns", simulated.plain(10_050, 0).to_csv(index=False))
    expect(page.get_by_text("sample of 10,000 of the table's 10,050 rows")).to_be_visible()


def test_uploads_on_score_outlast_back_and_another_table_keeps_the_rate(page, url):
    visit(page, f"{url}/score")
    upload(page, "Labelled table", simulated.plain(600, 0).to_csv(index=False))
    upload(page, "New table", simulated.plain(77, 1).to_csv(index=False), "new.csv")
    page.get_by_text("Model", exact=True).click()
    choose(page, "Classifier", "Naive Bayes")
    press(page, "20%:")
    page.get_by_role("tab", name="Queue").click()
    settle(page)
    figures = page.get_by_test_id("stMetricValue").all_inner_texts()
    leave_and_go_back(page)
    expect(page.get_by_test_id("stMetricValue")).to_have_text(figures)
    expect(page.get_by_role("tab", name="Queue")).to_have_attribute("aria-selected", "true")
    expect(page.get_by_text("of 77 rows").first).to_be_visible()

    page.get_by_role("button", name="Remove").nth(1).click()
    settle(page)
    upload(page, "Labelled table", simulated.plain(300, 2).to_csv(index=False))
    expect(page.get_by_text("of 300 rows").first).to_be_visible()
    expect(page.get_by_text("under 20% of accepted rows")).to_be_visible()


def test_an_upload_on_the_scoreboard_outlasts_back(page, url):
    visit(page, f"{url}/scoreboard?{SMALL}&data=upload&n_seeds=2&methods=bregman")
    upload(page, "A labelled table", TABLE)
    choose(page, "Leave out", "region")
    page.keyboard.press("Escape")
    leave_and_go_back(page)
    expect(page.get_by_role("button", name="Numbers per seed")).to_be_visible()
    expect(page.get_by_test_id("stSidebar").get_by_text("region")).to_be_visible()
