"""What pages send to their maps, and what they do with the gestures that come back."""

import gc
from urllib.parse import urlencode

import numpy as np
import pytest
from numpy.testing import assert_allclose

import ppu_core as ppu
from ppu_core.experiments.studies.explore.edits import EDITS
from ppu_core.ui.idle import ServerBusy
from ppu_core.ui.live.views import find_film
from ppu_core.ui.turns import running_a_page
from tests.support.painted import (
    cells,
    drawings,
    levels,
    messages,
    pictures,
    pixel_points,
    points,
    readouts,
    send_gestures,
)

QUICK = "problem=moons&classifier=logistic&sampling=bootstrap&n_members=4&resolution=20"
SIZE = "explore:n_samples"


def library_proba(cell, n_samples, n_members=4):
    X, y = ppu.Toy("moons").sample(n_samples, 0)
    ensemble = ppu.Ensemble("logistic", n_members, random_state=0).fit(X, y)
    return ensemble.member_proba(pixel_points(cell))


def assert_scores(app, n_samples, top=None):
    """The right map is the library's, on a scale up to `top` or its own maximum. Gives that."""
    cell = cells(app)[1]
    scores, [told] = ppu.bregman(library_proba(cell, n_samples)), readouts(cell).values()
    assert_allclose(told, scores, atol=1e-6)
    assert_allclose(levels(cell)[0], 255 * np.minimum(scores / (top or scores.max()), 1), atol=0.51)
    return scores.max()


def bar_title(app):
    return cells(app)[1]["keys"]["bars"][0]["title"]


def slider(app, key):
    return next(one for one in messages(app)[-1]["sliders"] if one["key"] == key)


def film(app, key):
    return find_film(messages(app)[-1]["token"], slider(app, key)["film"])


def click(x, y, **more):
    return {"kind": "point", "x": x, "y": y, "panel": 0} | more


def rest(app, n_samples):
    position = app.select_slider(key=SIZE).options.index(str(n_samples))
    return send_gestures(app, {"kind": "rest", "key": "n_samples", "position": position})


def edited_at(app):
    return [(edit.x, edit.y) for edit in EDITS.parse(app.query_params.get("edits", ""))]


def test_the_exact_picture_is_the_librarys(open_page):
    app = open_page("explore", f"{QUICK}&n_samples=50")
    left, (X, y) = cells(app)[0], ppu.Toy("moons").sample(50, 0)
    [told] = readouts(left).values()
    assert_allclose(told, library_proba(left, 50).mean(axis=0)[:, 1], atol=1e-6)
    *_, first, second = (points(left, one) for one in left["layers"] if one["kind"] == "dots")
    assert_allclose(np.vstack([first, second]), X[np.argsort(y, kind="stable")], atol=1e-5)
    assert_scores(app, 50)


def test_a_slow_picture_is_previewed_unless_it_is_cached(open_page, monkeypatch):
    monkeypatch.setattr("ppu_core.ui.live.films._WORTH_A_PREVIEW_SECONDS", 0)
    query = f"{QUICK}&n_members=19&n_samples=53"
    _, first, last = messages(open_page("explore", query))
    assert first["preview"]["note"] == "Preview, 8 members"
    for picture, n_members in ((first["preview"]["picture"], 8), (last["exact"][0], 19)):
        cell = picture["cells"][0]
        mean = library_proba(cell, 53, n_members).mean(axis=0)
        assert_allclose(levels(cell)[0], 255 * mean[:, 1], atol=0.51)
    assert not any("preview" in message for message in messages(open_page("explore", query)))
    nearly_as_slow = messages(open_page("explore", f"{QUICK}&n_members=9&n_samples=54"))
    assert not any("preview" in message for message in nearly_as_slow)


def test_refused_work_gets_no_preview_and_takes_the_old_picture_away(open_page):
    app = open_page("explore", "classifier=svm&n_members=256&n_samples=10000")
    assert "the limit is" in app.error[0].value
    _, delivery = messages(app)
    assert delivery["exact"] == []


@pytest.mark.parametrize(
    ("first", "then", "title"), [(50, 1000, "nats"), (1000, 50, "nats (cut off)")]
)
def test_colours_hold_still_under_a_slider_until_they_are_refitted(open_page, first, then, title):
    app = open_page("explore", f"{QUICK}&n_samples={first}")
    top = assert_scores(app, first)
    assert not messages(app)[-1]["refittable"]

    assert_scores(app.select_slider(key=SIZE).set_value(then).run(), then, top)
    assert (bar_title(app), messages(app)[-1]["refittable"]) == (title, True)
    assert film(app, "n_samples").limits == {"nats": pytest.approx((0, top))}

    assert_scores(send_gestures(app, {"kind": "refit"}), then)
    assert (bar_title(app), messages(app)[-1]["refittable"]) == ("nats", False)


def test_a_menu_refits_the_colours(open_page):
    app = open_page("explore", f"{QUICK}&n_samples=50&classifier=decision_tree")
    assert_scores(app.selectbox(key="explore:classifier").set_value("logistic").run(), 50)


def test_visitors_of_a_link_share_its_frames_but_not_a_token(open_page):
    first, second = (open_page("explore", f"{QUICK}&seed=41") for _ in range(2))
    frames = film(first, "n_samples").frames(0, ())
    with running_a_page():  # So nothing can be computed.
        assert film(second, "n_samples").frames(0, ()) == frames
    assert messages(first)[0]["token"] != messages(second)[0]["token"]


def test_the_frames_of_an_upload_stay_with_their_visitor(open_page, monkeypatch):
    X, y = ppu.Toy("moons").sample(60, 0)
    rows = "\n".join(f"{a},{b},{'pq'[label]}" for (a, b), label in zip(X, y, strict=True))
    first, second = (open_page("explore", QUICK) for _ in range(2))
    for app in (first, second):
        app.file_uploader[0].upload("mine.csv", f"width,height,class\n{rows}".encode()).run()

    # Any use of the shared cache would now raise.
    for name in ("get", "peek"):
        monkeypatch.setattr(f"ppu_core.ui.running.SHARED_CACHE.{name}", None)
    frames = film(first, "n_members").frames(0, ())
    assert frames[0]["picture"]["cells"][0]["axes"][0]["title"] == "width"
    with running_a_page():
        assert film(first, "n_members").frames(0, ()) == frames
        with pytest.raises(ServerBusy):
            film(second, "n_members").frames(0, ())


def test_a_token_is_void_once_its_visitor_has_gone_to_other_maps(open_page):
    app = open_page("explore", QUICK)
    token, name = messages(app)[-1]["token"], slider(app, "n_samples")["film"]
    assert find_film(token, name)
    app.args = (app.args[0].replace("explore.py", "second_order.py"),)
    assert pictures(app.run().run())  # Streamlit keeps a run's state until the next has ended.
    gc.collect()
    assert find_film(token, name) is None


@pytest.mark.parametrize(
    ("page", "query"),
    [
        ("explore", "trust=true&point=0,0"),
        ("compare", "across=classifier&classifiers=knn,logistic"),
        ("sensitivity", "n_seeds=1&values.n_samples=30,40"),
        ("decomposition", ""),
        ("second_order", "point=0,0"),
        ("second_order", "view=priors"),
        ("tracin", "point=0,0"),
        ("tracin", "view=threshold"),
    ],
)
def test_every_film_of_a_page_has_its_first_frame_and_keeps_its_name(open_page, page, query):
    app = open_page(page, f"{QUICK}&n_samples=50&neural_net.epochs=2&{query}")
    sent = [message for message in messages(app) if message.get("exact") and message["sliders"]]
    assert sent
    for message in sent:
        for one in message["sliders"]:
            frame = find_film(message["token"], one["film"]).frames(0, ())[0]
            assert len(frame["picture"]["cells"]) == len(message["exact"][0]["cells"]), one["key"]
    again = [one for one in messages(app.run()) if one.get("exact") and one["sliders"]]
    for key in ("sliders", "subject"):
        assert [message[key] for message in again] == [message[key] for message in sent]


def test_clicks_are_taken_once_and_in_order_however_often_they_are_sent(open_page):
    app = open_page("explore", f"{QUICK}&n_samples=50&mode=add")
    places = [(1, 0), (0, 1), (-1, 0.5), (0, 1), (0.5, -0.5)]
    clicks = [click(*place, id=number) for number, place in enumerate(places, 1)]
    assert edited_at(send_gestures(app, *clicks[:3])) == places[:3]
    assert edited_at(send_gestures(app, *clicks)) == places
    assert edited_at(send_gestures(app, *clicks)) == places
    assert messages(app)[-1]["taken"] == 5
    send_gestures(app, {"kind": "refit"})
    assert pictures(app) == pictures(open_page("explore", urlencode(app.query_params)))


JUNK = [
    {},
    {"kind": ["point"]},
    click("1", 1),
    click(None, 1),
    click(float("nan"), 1),
    click(1, 1e300),
    click(1, 10**400),
    click(1, 1, panel="left"),
    click(1, 1, token="another view's"),
    click(1, 1, id="1"),
    click(1, 1, id=float("inf")),
    *({"kind": "rest", "key": "n_samples", "position": at} for at in (-1, 1e9, "0", None)),
    *({"kind": "rest", "key": key, "position": 0} for key in ("classifier", ["seed"], None)),
]
POINTED_AT = [
    ("explore", "mode=add"),
    ("explore", ""),
    ("second_order", ""),
    ("second_order", "view=sandbox"),
    ("tracin", ""),
    ("decomposition", ""),
]


@pytest.mark.parametrize(("page", "query"), POINTED_AT)
def test_gestures_that_make_no_sense_change_nothing(open_page, page, query):
    app = open_page(page, f"{QUICK}&n_samples=50&neural_net.epochs=2&{query}")
    address, drawn, key = dict(app.query_params), drawings(app), app.get("bidi_component")[0].key
    send_gestures(app, *JUNK)
    assert (list(app.exception), dict(app.query_params), drawings(app)) == ([], address, drawn)
    for gestures in ("text", {"id": 99}, [None, 3, []]):
        app.session_state[key] = {"gestures": gestures}
        assert not app.run().exception


@pytest.mark.parametrize(("page", "query"), POINTED_AT)
def test_a_click_far_off_or_on_a_map_that_is_gone_ends_in_a_picture(open_page, page, query):
    app = open_page(page, f"{QUICK}&n_samples=50&neural_net.epochs=2&{query}")
    for gesture in (click(0.5, 0.5, panel=99), click(1e19, -1e19)):
        assert not send_gestures(app, gesture).exception
        assert pictures(app) or app.error


def test_a_hand_at_rest_gets_the_exact_picture_and_its_address(open_page):
    app = open_page("explore", f"{QUICK}&n_samples=50")
    top = assert_scores(app, 50)
    assert_scores(rest(app, 200), 200, top)
    assert app.run().query_params["n_samples"] == "200"
    widget = app.select_slider(key=SIZE)
    assert widget.options[int(slider(app, "n_samples")["position"])] == "200"
    assert widget.value == 50  # It is still under the hand, so nothing may set it.

    assert_scores(widget.set_value(300).run(), 300, top)
    assert (app.query_params["n_samples"], app.select_slider(key=SIZE).value) == ("300", 300)


def test_a_hand_that_rests_and_goes_back_gets_its_first_picture_again(open_page):
    app = open_page("explore", f"{QUICK}&n_samples=50")
    first = pictures(app)
    assert pictures(rest(app, 200)) != first
    assert pictures(rest(app, 50)) == first
    assert app.query_params["n_samples"] == "50"
