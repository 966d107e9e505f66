"""Gestures, the address and the picture agree, by mouse, keyboard and finger."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import ppu_core as ppu
from tests.browser.actions import (
    click_map,
    grab,
    hover,
    maps,
    pictures,
    query,
    refit,
    spot,
    tip,
    visit,
)
from tests.support.driving import settle

QUICK = "classifier=naive_bayes&problem=blobs&n_members=8&resolution=30"


def edits(page):
    """Each edit in the address, as its action, place and radius."""
    found = (edit.split("_") for edit in query(page).get("edits", "").split("~") if edit)
    return [(action, *map(float, numbers)) for action, *numbers in found]


def n_points(page):
    text = page.get_by_text(re.compile(r"Naive Bayes.* on [\d,]+ points")).inner_text()
    return int(re.search(r"on ([\d,]+) points", text)[1].replace(",", ""))


def swipe(phone, start, end, steps=10):
    touch = phone.context.new_cdp_session(phone)
    for step, (x, y) in enumerate(np.linspace(start, end, steps + 1).tolist()):
        event = {"type": "touchMove" if step else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        touch.send("Input.dispatchTouchEvent", event)
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def assert_shows_the_librarys_values(page):
    """Hover over the probability map, and fit the address's ensemble without the app."""
    link = query(page)
    options = {key.split(".")[1]: float(v) for key, v in link.items() if key.startswith("blobs.")}
    toy = ppu.Toy("blobs", **options)
    ensemble = ppu.Ensemble("naive_bayes", n_members=8, sampling=link["sampling"], random_state=0)
    ensemble.fit(*toy.sample(int(link["n_samples"]), random_state=0))
    for across in (0.45, 0.5, 0.55):
        place, values = hover(page, 0, across, 0.4)
        expected = ensemble.member_proba(np.array([place])).mean(axis=0)[0, 1]
        assert float(values["p(class 1)"]) == pytest.approx(expected, abs=0.002)


def test_a_drag_a_rest_a_release_and_a_click_during_the_redraw(page, url):
    visit(page, f"{url}/?{QUICK}&blobs.noise=0.3&sampling=bootstrap")
    step = float(page.get_by_role("slider", name="Class variance").get_attribute("step"))
    page.evaluate(
        """() => {
            window.previews = new Set();
            (function look() {
                const canvas = document.querySelector('[data-ppu-map=preview] canvas');
                if (canvas) previews.add(canvas.toDataURL());
                requestAnimationFrame(look);
            })();
        }"""
    )
    drag = grab(page, "Class variance")
    for move in range(600):  # To and fro, for as long as a busy machine needs.
        drag(5 + move % 15)
        if page.evaluate("previews.size") > 4:
            break
    assert page.evaluate("previews.size") > 4

    drag(25)
    page.wait_for_url(re.compile(rf"noise={0.3 + 25 * step:g}(&|$)"))
    settle(page)
    rested, at_rest = pictures(page), page.url

    # The axes follow the noise, so the click is judged by the picture that it landed on.
    page.evaluate(
        """() => addEventListener('pointerup', () => {
            window.pointedAt = document.querySelector('[data-pointing] .ppu-tip')?.textContent;
        })"""
    )
    drag(40)
    page.mouse.up()
    page.mouse.click(*spot(page, 1, 0.25, 0.75))
    page.wait_for_url(re.compile("point="))
    settle(page)
    assert float(query(page)["blobs.noise"]) == pytest.approx(0.3 + 40 * step)
    pointed_at = re.findall(r"-?[\d.]+", page.evaluate("pointedAt"))[:2]
    point = np.array(query(page)["point"].split(","), float)
    assert point == pytest.approx(np.array(pointed_at, float), abs=0.15)
    assert_shows_the_librarys_values(page)

    visit(page, at_rest)
    assert pictures(page)[0] == rested[0]
    assert_shows_the_librarys_values(page)


def test_letting_go_at_the_start_undoes_a_rest(page, url):
    visit(page, f"{url}/?{QUICK}")
    opening, address = pictures(page), page.url
    drag = grab(page, "Class variance")
    drag(10)
    expect(page).not_to_have_url(address)
    settle(page)
    assert pictures(page) != opening
    drag(0)
    page.mouse.up()
    expect(page).to_have_url(address)
    settle(page)
    assert pictures(page) == opening


def test_five_quick_clicks_keep_five(page, url):
    visit(page, f"{url}/?{QUICK}&mode=add&n_samples=50")
    for x, y in [spot(page, 0, across, 0.5) for across in (0.1, 0.3, 0.5, 0.7, 0.9)]:
        page.mouse.click(x, y)
    settle(page)
    across = [x for _, x, _, _ in edits(page)]
    assert across == pytest.approx(np.linspace(across[0], across[-1], 5), abs=0.1)
    assert across[0] < across[-1]
    assert n_points(page) == 150
    expect(page.locator(".ppu-dab")).to_have_count(0)


def test_a_brush_adds_and_erases(page, url):
    def stroke():
        start, end = spot(page, 0, 0.2, 0.1), spot(page, 0, 0.5, 0.1)
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*end, steps=3)
        page.mouse.up()
        settle(page)

    visit(page, f"{url}/?{QUICK}&mode=add&n_samples=50")
    stroke()
    assert n_points(page) == 150
    page.get_by_role("radio", name="Erase").click()
    stroke()
    assert [edit[0] for edit in edits(page)] == ["true"] * 5 + ["erase"] * 5
    assert n_points(page) <= 55


def test_the_values_under_a_resting_pointer_follow_the_picture(page, url):
    visit(page, f"{url}/?{QUICK}&mode=add&add=0&n_samples=20")
    before = hover(page, 0, 0.7, 0.5)
    click_map(page, 0, 0.7, 0.5)
    assert before != tip(page) == hover(page, 0, 0.701, 0.5)


def test_the_keyboard_reads_and_clicks_a_map(page, url):
    visit(page, f"{url}/?{QUICK}")
    maps(page).first.press("Shift+ArrowRight")
    (left, low), _ = tip(page)
    for key in ("Shift+ArrowRight", "Shift+ArrowUp"):
        page.keyboard.press(key)
    (x, y), values = tip(page)
    assert x > left
    assert y > low
    assert "p(class 1)" in values
    page.keyboard.press("Enter")
    settle(page)
    point = [float(number) for number in query(page)["point"].split(",")]
    assert point == pytest.approx([x, y], abs=(x - left) / 3)
    expect(maps(page).first).to_be_focused()


def test_a_tap_inspects_and_a_swipe_scrolls(phone, url):
    visit(phone, f"{url}/?{QUICK}")
    phone.touchscreen.tap(*spot(phone, 0, 0.5, 0.5))
    phone.wait_for_url(re.compile("point="))
    settle(phone)
    assert "p(class 1)" in tip(phone)[1]
    address, (x, y) = phone.url, spot(phone, 0, 0.3, 0.9)
    swipe(phone, (x, y), (x, y - 200))
    phone.wait_for_function("document.querySelector('[data-testid=stMain]').scrollTop > 100")
    settle(phone)
    assert phone.url == address


def test_clicks_that_overtake_many_redraws_all_land(page, url):
    visit(page, f"{url}/?{QUICK}&mode=add&n_samples=50")
    x, y = spot(page, 0, 0.2, 0.5)
    for click in range(25):
        page.mouse.click(x + 8 * click, y)
        page.wait_for_timeout((5, 15, 30, 60, 90)[click % 5])
    settle(page)
    assert n_points(page) == 50 + 25 * 20


def test_a_finger_brushes_without_scrolling(phone, url):
    visit(phone, f"{url}/?{QUICK}&mode=add&n_samples=50")
    swipe(phone, spot(phone, 0, 0.5, 0.8), spot(phone, 0, 0.5, 0.5))
    settle(phone)
    assert n_points(phone) == 150
    assert phone.get_by_test_id("stMain").evaluate("main => main.scrollTop") == 0


def test_a_row_of_panels_stays_where_it_was_scrolled(phone, url):
    visit(phone, f"{url}/lessons?lesson=noise")
    row, before = phone.locator(".ppu-panels"), pictures(phone)
    row.evaluate("row => row.scrollLeft = 60")
    phone.get_by_role("slider").press("ArrowRight")
    settle(phone)
    assert pictures(phone) != before
    assert row.evaluate("row => row.scrollLeft") == 60


def test_a_lessons_slider_reaches_the_address_while_it_is_held(page, url):
    visit(page, f"{url}/lessons?lesson=noise")
    opening, address = pictures(page), page.url
    drag = grab(page, "Sample size")
    drag(2)
    expect(page).not_to_have_url(address)
    settle(page)
    assert pictures(page) != opening
    drag(3)
    page.mouse.up()
    settle(page)
    assert query(page)["noise.1"] == page.get_by_role("slider").get_attribute("aria-valuetext")
    refit(page)
    reached = pictures(page)
    visit(page, page.url)
    assert pictures(page) == reached


def test_quick_clicks_in_the_sandbox_place_members_where_they_point(page, url):
    visit(page, f"{url}/second-order?view=sandbox&classes=3&start=empty")
    places = [(0.3, 0.7), (0.7, 0.7), (0.5, 0.4)]
    shown = [list(map(float, hover(page, 0, *place)[1].values())) for place in places]
    for place in places:
        page.mouse.click(*spot(page, 0, *place))
    settle(page)
    placed = [re.findall(r"[\d.]+", member) for member in query(page)["placed"].split("~")]
    assert np.array(placed, float) == pytest.approx(np.array(shown), abs=0.04)
