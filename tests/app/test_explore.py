import gc

import numpy as np
import pytest

from ppu_core.experiments.engine.grids import Grid
from ppu_core.measures.methods import METHODS
from ppu_core.models.classifiers import CLASSIFIERS
from tests.support.painted import drawings

SMALL = "n_members=4&resolution=20&n_samples=50"


def labels(app):
    return {widget.label for widget in (*app.slider, *app.select_slider, *app.selectbox)}


@pytest.mark.parametrize(
    "query", [f"classifier={name}" for name in CLASSIFIERS] + [f"method={name}" for name in METHODS]
)
@pytest.mark.parametrize("page", ["explore", "titanic", "sensitivity"])
def test_every_classifier_and_method_draws(open_page, page, query):
    app = open_page(
        page, f"{SMALL}&{query}&point=0.5,0&add_back=0&n_seeds=1&values.circular.separation=1,2"
    )
    assert drawings(app)
    assert not app.error
    assert not app.warning


@pytest.mark.parametrize(
    "broken",
    ["seed=-1", "circular.noise=nan", "method=magic", "zoom=1e9", "point=1", "boundaries=![x](y)"],
)
def test_a_broken_value_falls_back_and_says_so(open_page, broken):
    app, key = open_page("explore", f"{SMALL}&{broken}"), broken.split("=")[0]
    assert key in app.warning[0].value.replace("\\", "")
    assert "![" not in app.warning[0].value
    assert app.query_params == open_page("explore", SMALL).query_params


def test_a_value_between_two_stops_is_kept(open_page):
    app = open_page("explore", "n_members=5&resolution=20")
    assert app.select_slider(key="explore:n_members").value == 5


def test_a_network_method_says_so_and_gives_the_classifier_back(open_page):
    app = open_page("explore", f"{SMALL}&classifier=knn")
    app.selectbox(key="explore:method").set_value("gradnorm").run()
    assert any("needs this classifier" in caption.value for caption in app.sidebar.caption)
    assert "Epochs" in labels(app)
    assert "Neighbours" not in labels(app)
    app.selectbox(key="explore:method").set_value("bregman").run()
    assert app.selectbox(key="explore:classifier").value == "knn"


def test_the_vote_threshold_is_for_two_classes_only(open_page):
    query = f"{SMALL}&method=dirichlet&problem=ring_blobs"
    assert "Vote threshold" in labels(open_page("explore", query))
    assert "Vote threshold" not in labels(open_page("explore", f"{query}&ring_blobs.n_classes=3"))


def test_fresh_sampling_says_whose_points_are_drawn(open_page):
    app = open_page("explore", f"{SMALL}&sampling=fresh")
    assert any("first member's" in caption.value for caption in app.caption)


def test_impossible_settings_get_a_message_and_keep_their_controls(open_page):
    app = open_page("explore", "circular.separation=0&circular.dead_zone=1")
    assert "dead zone" in app.error[0].value
    assert "Dead zone" in labels(app)


def test_a_session_does_not_keep_the_maps_that_it_has_drawn(open_page):
    app = open_page("explore", "classifier=naive_bayes&resolution=37")
    for noise in np.linspace(0.3, 0.4, 11).round(2):
        app.slider("explore:circular.noise").set_value(noise).run()
    gc.collect()
    grids = [one for one in gc.get_objects() if type(one) is Grid and one.resolution == 37]
    assert 1 <= len(grids) <= 3
