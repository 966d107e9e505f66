import pytest
from playwright.sync_api import expect

from ppu_core.cli import main
from ppu_core.experiments.studies.lessons import Lesson, Step, load_lessons
from ppu_core.experiments.studies.second_order.sandbox import START
from ppu_core.ui.export.page import course_html

pytestmark = pytest.mark.slow

MARKUP = "</template></script><b>bold</b> {{ 1 }}"
QUICK = "/?problem=blobs&classifier=logistic&n_members=4&resolution=25"
SWEEP = "/sensitivity?classifier=logistic&n_members=4&resolution=25"


def open_offline(page, path, fragment=""):
    """Gives the list that will hold each request for another file."""
    page.context.set_offline(True)
    others = []
    page.on(
        "request",
        lambda sent: sent.url.startswith((path.as_uri(), "data:")) or others.append(sent.url),
    )
    page.goto(path.as_uri() + fragment)
    page.wait_for_selector("main[data-step]")
    return others


def pixels(page):
    return page.locator("[data-ppu-map=exact] canvas").last.evaluate("map => map.toDataURL()")


def test_an_exported_lesson_works_from_a_file_with_no_network(page, tmp_path):
    path, steps = tmp_path / "noise.html", load_lessons()[0]["noise"].steps
    assert main(["export", "noise", "--out", str(path)]) == 0
    requests = open_offline(page, path)
    slider, before = page.get_by_role("slider", name="Sample size"), pixels(page)
    slider.press("End")
    expect(page.locator("output")).to_have_text("10000")
    assert pixels(page) != before

    answer = page.locator("#answer")
    expect(answer).to_be_hidden()
    page.get_by_role("button", name="Reveal").click()
    expect(answer).to_contain_text(" ".join(steps[0].explain.split()[:6]))
    page.keyboard.press("PageDown")
    expect(page.get_by_role("heading")).to_have_text(steps[1].ask)
    assert page.url.endswith("#noise-2")
    expect(answer).to_be_hidden()
    page.keyboard.press("PageDown")
    expect(answer).to_be_visible()

    clicking = [step.control for step in steps].index("mode") + 1
    page.goto(f"{path.as_uri()}#noise-{clicking}")
    page.wait_for_selector(f"main[data-step=noise-{clicking}]")
    before = pixels(page)
    page.locator("canvas").last.click()
    assert pixels(page) != before
    page.get_by_role("button", name="Reset").click()
    assert pixels(page) == before
    page.get_by_role("button", name="Reveal").click()
    page.get_by_role("button", name="With the answer's clicks").click()
    assert pixels(page) != before
    assert not requests


def test_every_kind_of_step_works_on_a_phone_and_text_stays_text(phone, tmp_path):
    steps = (
        Step(QUICK, MARKUP, "boundaries", MARKUP),
        Step("/second-order?view=sandbox", "Menu?", "start", "So."),
        Step("/evidential?view=honesty", "Chart?", "sureness", "So."),
        Step(SWEEP, "Film?", "", "So."),
    )
    path = tmp_path / "mine.html"
    path.write_text(course_html({"my lesson": Lesson(MARKUP, steps)}), encoding="utf-8")
    requests = open_offline(phone, path, "#my%20lesson")
    expect(phone.get_by_role("heading")).to_have_text(MARKUP)
    phone.get_by_role("switch").check()
    expect(phone.locator(".frame")).to_contain_text("Thin lines")

    phone.get_by_role("button", name="Next").tap()
    before = phone.locator("table").inner_text()
    phone.get_by_label("Start from").select_option(START.show("opposed"))
    assert phone.locator("table").inner_text() != before

    phone.get_by_role("button", name="Next").tap()
    dot = phone.locator(".scatterlayer .point").last
    before = phone.locator(".cartesianlayer").inner_html()
    expect(dot).to_be_visible()
    phone.get_by_role("slider").press("End")
    phone.wait_for_function(
        "before => document.querySelector('.cartesianlayer').innerHTML !== before", arg=before
    )
    assert phone.evaluate("document.documentElement.scrollWidth") == 390

    phone.get_by_role("button", name="Next").tap()
    phone.get_by_role("button", name="Play").tap()
    expect(phone.get_by_role("slider", name="Value shown")).to_have_value("1")
    assert not requests
