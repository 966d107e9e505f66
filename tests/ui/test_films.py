import numpy as np
import pytest
from numpy.testing import assert_allclose

import ppu_core as ppu
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.previews import preview_settings
from ppu_core.ui.idle import ServerBusy
from ppu_core.ui.turns import running_a_page
from tests.support.painted import levels, pixel_points

NOISES = (0.1, 0.15, 0.2, 0.25, 0.3)
TOP = 0.02  # Of the held colour scale, in nats.


def whole(film, near=0):
    """Every frame, in the order in which a browser gets them."""
    frames = {}
    while answer := film.frames(near, set(frames)):
        assert not answer.keys() & frames.keys()
        frames |= answer
    return frames


def assert_shows(frame, members):
    """`members` gives their probabilities at points. A level is the nearest of 256."""
    left, right = frame["picture"]["cells"]
    proba = members(pixel_points(left))
    assert_allclose(levels(left)[0], 255 * proba.mean(axis=0)[:, 1], atol=0.51)
    assert_allclose(levels(right)[0], 255 * np.minimum(ppu.bregman(proba) / TOP, 1), atol=0.51)


@pytest.mark.parametrize("classifier", ["logistic", "knn"])
def test_a_frame_is_the_librarys_first_members_at_that_value(film_of, classifier):
    film = film_of("moons.noise", NOISES, {"classifier": classifier}, limits={"nats": (0, TOP)})
    frame = film.frames(3, ())[3]
    full = ppu.Ensemble(classifier, 20, random_state=0)
    full.fit(*ppu.Toy("moons", noise=0.25).sample(60, 0))
    assert_shows(frame, lambda points: full.member_proba(points)[:8])
    assert frame["note"] == "Preview at 0.25, 8 members"


def test_the_film_of_the_ensembles_size_has_every_member(film_of):
    frame = film_of("n_members", (4, 16), limits={"nats": (0, TOP)}).frames(1, ())[1]
    ensemble = ppu.Ensemble("logistic", 16, random_state=0).fit(*ppu.Toy("moons").sample(60, 0))
    assert_shows(frame, ensemble.member_proba)
    assert frame["note"] == "Preview at 16, 16 members"


def test_a_preview_of_one_network_speaks_of_no_members(film_of):
    film = film_of("moons.noise", NOISES, {"method": "gradnorm", "neural_net.epochs": 1})
    assert film.frames(0, ())[0]["note"] == "Preview at 0.1"


@pytest.mark.parametrize("size", [(2, 20), (8, 40), (256, 200)])
@pytest.mark.parametrize("more", [{}, {"method": "tracin"}, {"classifier": "svm"}])
def test_a_preview_changes_only_the_size_and_is_never_larger(size, more):
    sizes = dict(zip(("n_members", "resolution"), size, strict=True))
    exact = ppu.Settings(more | sizes | {"n_samples": 2000})
    small = preview_settings(exact)
    assert 2 <= small["n_members"] <= min(exact["n_members"], 8)
    assert 20 <= small["resolution"] <= min(exact["resolution"], 50)
    assert small | sizes == exact


def test_frames_come_nearest_first_and_each_once(film_of):
    order = list(whole(film_of("moons.noise", NOISES), near=3))
    assert sorted(order) == [0, 1, 2, 3, 4]
    assert [abs(at - 3) for at in order] == [0, 1, 1, 2, 3]


def test_a_refused_value_has_no_frame_and_the_film_goes_on(film_of):
    settings = {"problem": "circular", "circular.separation": 0}
    frames = whole(film_of("circular.dead_zone", (0, 1, 0.1), settings), near=1)
    assert {at: frame is None for at, frame in frames.items()} == {0: False, 1: True, 2: False}


def test_a_value_over_the_budget_has_no_frame(film_of):
    settings = {"classifier": "svm", "n_samples": 10_000}
    assert film_of("n_members", (256,), settings).frames(0, ()) == {0: None}
    # Its preview alone would be cheap enough.
    many = {"classifier": "svm", "n_members": 256}
    assert film_of("n_samples", (10_000,), many).frames(0, ()) == {0: None}


def test_a_busy_server_computes_no_frame_but_gives_those_that_it_has(film_of):
    cache = StageCache()
    frames = whole(film_of("moons.noise", NOISES[:2], cache=cache))
    moved = film_of("moons.noise", NOISES, {"moons.noise": 0.3}, cache=cache)
    with running_a_page():
        assert moved.frames(0, ()) == frames
        with pytest.raises(ServerBusy):
            moved.frames(0, {0, 1})


def test_a_films_name_changes_with_its_frames_but_not_with_its_own_slider(film_of):
    def name(settings=None, values=NOISES, **options):
        return film_of("moons.noise", values, {"seed": 2} | (settings or {}), **options).name

    default = ppu.Settings()["moons.noise"]
    assert name() == name({"moons.noise": 0.33}) == name({"moons.noise": default})
    names = [
        name(),
        name({"seed": 1}),
        name(values=NOISES[:3]),
        name(limits={"nats": (0, 1)}),
        name(point=(-1.0, 0.0)),
        name(point=(-2.0, 0.0)),  # Python gives -1 and -2 the same hash.
    ]
    assert len(set(names)) == len(names)
