"""The lecture view, driven by a clicker's keys and by a finger."""

from playwright.sync_api import expect

from tests.browser.actions import maps, pictures, query, visit
from tests.support.driving import settle


def _press(page, key):
    page.keyboard.press(key)
    settle(page)


def test_a_clicker_reveals_and_steps_but_leaves_a_slider_its_arrows(page, url):
    visit(page, f"{url}/lessons?lecture=true&lesson=retraining&retraining.step=3")
    answer = page.locator(".st-key-ppu-answer")
    expect(answer).to_have_count(0)
    expect(page.get_by_role("button", name="Download")).to_have_count(0)
    assert maps(page).first.bounding_box()["height"] > 450
    page.get_by_role("slider").focus()
    _press(page, "ArrowRight")
    moved = query(page)["retraining.3"]
    assert moved != "4"
    expect(answer).to_have_count(0)
    _press(page, "PageDown")
    expect(answer).to_contain_text("The lowest score on the map is")
    assert query(page)["retraining.3"] == moved
    right = maps(page).last.bounding_box()
    assert answer.bounding_box()["x"] > right["x"] + right["width"]
    for key, lesson, n_answers in (
        (" ", "regression", 0),
        ("ArrowRight", "regression", 1),
        ("ArrowLeft", "regression", 0),
        ("PageUp", "retraining", 1),
    ):
        _press(page, key)
        assert (query(page)["lesson"], answer.count()) == (lesson, n_answers)
    page.get_by_role("button", name="Exit").click()
    settle(page)
    _press(page, "PageDown")
    assert query(page) == {"lesson": "retraining", "retraining.step": "3", "retraining.3": moved}


def test_the_loop_plays_and_is_revealed_on_a_phone(page, url):
    page.set_viewport_size({"width": 390, "height": 844})
    visit(page, f"{url}/lessons?lecture=true&lesson=active")
    expect(page.get_by_role("button", name="Reveal")).to_be_in_viewport()
    first = pictures(page)
    page.get_by_role("button", name="Play").click()
    expect(page.get_by_text("Round 3 of 6")).to_be_visible()
    assert pictures(page) != first
    page.get_by_role("button", name="Reveal").click()
    expect(page.get_by_text("Here it does")).to_be_in_viewport()
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 390


def test_the_loop_rests_on_its_result_unless_the_answer_is_hidden(page, url):
    visit(page, f"{url}/lessons?lecture=true&lesson=active")
    for key, number in (("Shift", 1), ("PageDown", 6), ("PageUp", 1)):
        _press(page, key)
        expect(page.get_by_text(f"Round {number} of 6")).to_be_visible()
    visit(page, f"{url}/active-learning")
    expect(page.get_by_text("Round 6 of 6")).to_be_visible()
    page.get_by_role("button", name="Play").click()
    expect(page.get_by_text("Round 2 of 6")).to_be_visible()
    expect(page.get_by_role("button", name="Play")).to_be_visible(timeout=10_000)
    expect(page.get_by_text("Round 6 of 6")).to_be_visible()
