"""Edits, marks and the inspected point stay with their problem, and cost no other choice."""

import pytest

SMALL = "n_members=4&resolution=20&classifier=naive_bayes"
PLACES = {"edits": "erase_0_0_1", "marks": "A:0,1", "point": "0.5,0"}
PLACED = "&".join(f"{key}={text}" for key, text in PLACES.items())


def places(app):
    return {key: app.query_params[key] for key in PLACES if key in app.query_params}


def add(app):
    app.text_input(key="entry").set_value("0, 0").run()


def undo(app):
    next(button for button in app.button if button.label == "Undo").click().run()


def test_fresh_samples_come_back_with_the_last_undo(open_page):
    app = open_page("explore", f"{SMALL}&sampling=fresh&mode=add")
    add(app), add(app), undo(app)
    assert app.selectbox(key="explore:sampling").value == "auto"
    assert any("does not apply here" in caption.value for caption in app.sidebar.caption)
    undo(app)
    assert app.selectbox(key="explore:sampling").value == app.query_params["sampling"] == "fresh"
    assert any("first member's" in caption.value for caption in app.caption)


def test_a_source_chosen_meanwhile_is_not_undone(open_page):
    app = open_page("explore", f"{SMALL}&sampling=fresh&mode=add")
    add(app)
    app.selectbox(key="explore:sampling").set_value("bootstrap").run()
    undo(app)
    assert app.query_params["sampling"] == "bootstrap"


def test_places_stay_with_their_generator(open_page):
    app = open_page("explore", f"{SMALL}&problem=moons&{PLACED}")
    app.select_slider(key="explore:n_samples").set_value(300).run()
    assert places(app) == PLACES
    app.selectbox(key="explore:problem").set_value("blobs").run()
    assert places(app) == {}
    assert app.text_input(key="explore:marks").value == ""
    assert any("held-out accuracy" in text.value for text in app.markdown)
    app.selectbox(key="explore:problem").set_value("moons").run()
    assert places(app) == PLACES


def test_a_link_to_another_generator_keeps_its_own_places(open_page):
    app = open_page("explore", f"{SMALL}&problem=moons&point=1,1")
    app.query_params.update(PLACES | {"problem": "blobs"})
    assert places(app.run()) == PLACES


@pytest.mark.slow
def test_the_point_stays_with_its_generator_on_other_pages_too(open_page):
    app = open_page("second_order", f"{SMALL}&point=0.5,0")
    assert places(app) == {"point": "0.5,0"}
    app.selectbox(key="second_order:problem").set_value("blobs").run()
    assert places(app) == {}
