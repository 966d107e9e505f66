import numpy as np
import pytest

import ppu_core as ppu
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.settings import Settings
from ppu_core.experiments.studies.course import active_learning
from ppu_core.experiments.studies.course.active_learning import LoopRequest, run_loop
from ppu_core.figures.active_learning import loop_scenes


@pytest.fixture(autouse=True)
def few_runs(monkeypatch):
    monkeypatch.setattr(active_learning, "N_RUNS", 2)


def _loop(strategy, seed=0):
    settings = Settings({"classifier": "gaussian_process", "n_members": 16, "seed": seed})
    return run_loop(LoopRequest(settings, "moons", strategy), StageCache())


@pytest.mark.parametrize("seed", range(3))
def test_each_round_queries_where_its_own_map_is_least_sure_and_then_learns_it(seed):
    loop = _loop("top_probability", seed)
    X, y = loop.request.source.X, loop.request.source.y
    _, test = loop.request.source.halves(seed)
    for number, turn in enumerate(loop.rounds):
        pixels = [loop.grid.cell_of(tuple(point)) for point in X]
        proba = turn.proba[[pixel or 0 for pixel in pixels]]
        right = (proba[test].argmax(axis=1) == y[test]).mean()
        assert right == pytest.approx(loop.accuracy("top_probability")[0, number], abs=0.04)
        if number + 1 < len(loop.rounds):
            confidence = proba.max(axis=1)
            assert confidence[turn.queried].mean() < np.quantile(confidence[loop.pool], 0.25)
            assert set(loop.rounds[number + 1].labelled) == {*turn.labelled, *turn.queried}


@pytest.mark.parametrize("strategy", active_learning.STRATEGY.options)
def test_a_scene_tells_only_of_the_rounds_so_far(strategy):
    loop = _loop(strategy)
    for number, scene in enumerate(loop_scenes(loop), 1):
        line = next(layer for layer in scene.cells[1].layers if layer.label == "at random")
        assert line.vertices[:, 0].tolist() == list(range(6, 6 * number + 1, 6))
        assert line.vertices[-1, 1] == pytest.approx(loop.accuracy("random")[:, number - 1].mean())


def test_a_links_figure_is_the_last_round_unless_another_is_asked_for():
    link = "/active-learning?classifier=naive_bayes&n_members=4"
    assert "Round 6 of 6" in ppu.page_figure(link).to_json()
    assert "Round 1 of 6" in ppu.page_figure(link, frame=0).to_json()
