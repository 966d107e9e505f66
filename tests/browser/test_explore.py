import io
import re
import sys

import pandas as pd
import pytest
from playwright.sync_api import expect

from ppu_core.base.paths import APP_ROOT
from tests.browser.actions import choose, click_map, download, nudge, pictures, refit, visit
from tests.support.driving import server, settle


def test_a_deep_link_into_a_fresh_server_has_the_navigation(page):
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.port"]
    with server(command, cwd=APP_ROOT) as (address, _):
        visit(page, f"{address}/titanic?age=10")
        page.get_by_text("All the numbers").click()
        expect(page.get_by_text("AUROC, masked against held-out rows")).to_be_visible()
        expect(page.get_by_text("86 passengers hidden")).to_be_visible()
        expect(page.get_by_text("Real data").last).to_be_visible()


def test_slider_method_click_and_reload(page, url):
    visit(page, url)
    opening = pictures(page)
    nudge(page, "Separation")
    moved = pictures(page)
    assert "circular.separation=1.1" in page.url
    assert moved[0] != opening[0]

    choose(page, "Method", "Beta")
    switched = pictures(page)
    assert switched[0] == moved[0]
    assert switched[1] != moved[1]

    click_map(page, 1, 0.5, 0.5)
    expect(page.get_by_text("class 0 with mean probability")).to_be_visible()
    click_map(page, 0, 0.9, 0.1)
    verdict = page.get_by_text("class 1 with mean probability").inner_text()
    card = page.get_by_text("this place is marked").bounding_box()
    assert card["y"] + card["height"] < 768

    refit(page)
    marked = pictures(page)
    visit(page, page.url)
    assert pictures(page) == marked != switched
    expect(page.get_by_text(verdict)).to_be_visible()


def test_the_back_button_restores_the_picture(page, url):
    visit(page, url)
    opening = pictures(page)
    nudge(page, "Class variance")
    assert pictures(page) != opening
    page.go_back()
    settle(page)
    assert "noise=0.26" not in page.url
    assert pictures(page) == opening


def test_slow_work_shows_a_marked_preview_and_progress_and_is_abandoned(page, url):
    def ask_for_tracin():
        page.get_by_role("combobox", name="Method").click()
        page.get_by_role("option", name="TracIn").click()

    visit(page, f"{url}/?tracin.iterations=75&tracin.batch_fraction=0.5")
    progress = page.locator(".st-key-ppu-progress-landscape")
    ask_for_tracin()
    expect(progress).to_contain_text("Fine-tuning")
    expect(page.locator("[data-ppu-map=preview] .ppu-badge")).to_contain_text("Preview")
    expect(page.locator("[data-ppu-map=preview]")).to_contain_text("TracIn")
    choose(page, "Method", "Beta")
    expect(page.get_by_role("progressbar")).to_have_count(0)
    # Had the run gone on, asking for it again would wait for it instead of starting over.
    ask_for_tracin()
    expect(progress).to_contain_text("Fine-tuning")
    choose(page, "Method", "Beta")


def test_a_preview_sharpens_to_the_direct_result(page, url):
    visit(page, f"{url}/?classifier=svm&seed=77")
    expect(page.locator(".ppu-badge")).to_be_hidden()
    page.get_by_role("button", name="Download").first.click()
    grid, names = pd.read_csv(io.BytesIO(download(page, "Grid (CSV)"))), {}
    exec(download(page, "Code (Python)"), names)
    assert grid.bregman.to_numpy() == pytest.approx(names["scores"], abs=1e-12)


def test_quick_moves_end_on_the_last_ones_picture(page, url):
    visit(page, url)
    for _ in range(6):
        page.get_by_role("slider", name="Class variance").press("ArrowRight")
        page.wait_for_timeout(220)
    expect(page).to_have_url(re.compile("noise=0.31"))
    settle(page)
    refit(page)
    reached = pictures(page)
    visit(page, f"{url}/?circular.noise=0.31")
    assert pictures(page) == reached


def test_downloads_agree_with_each_other(page, url, tmp_path):
    visit(page, f"{url}/?problem=moons&resolution=30")
    page.get_by_role("button", name="Download").first.click()
    grid, names = pd.read_csv(io.BytesIO(download(page, "Grid (CSV)"))), {}
    exec(download(page, "Code (Python)"), names)
    assert grid.bregman.to_numpy() == pytest.approx(names["scores"], abs=1e-9)
    saved = tmp_path / "picture.html"
    saved.write_bytes(download(page, "Picture (HTML)"))
    page.goto(saved.as_uri())
    expect(page.locator(".hm image")).to_have_count(2)


def test_a_reload_or_a_closed_tab_in_the_middle_of_a_fit_harms_nobody(page, browser, url):
    address = f"{url}/?n_samples=10000&seed=5"
    leaver = browser.new_page()
    leaver.goto(address)
    expect(leaver.get_by_text("Training the networks")).to_be_visible()
    leaver.reload()
    page.goto(address)
    leaver.close()
    expect(page.get_by_text("held-out accuracy")).to_be_visible()
    expect(page.get_by_text("1,500 of 10,000 points")).to_be_visible()
