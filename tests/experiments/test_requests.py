"""A page's study, called without the app."""

import numpy as np
import pytest

import ppu_core as ppu
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.studies.compare import CompareRequest, run_comparison
from ppu_core.experiments.studies.explore.maps import ExploreRequest, run_maps

SMALL = ppu.Settings({"n_members": 4, "n_samples": 60, "resolution": 20, "problem": "moons"})
CLASSIFIERS = ("knn", "logistic", "naive_bayes")
REQUEST = CompareRequest(SMALL, "classifier", CLASSIFIERS, rows=("uncertainty",))


def test_a_comparison_previews_its_unfinished_panels_and_matches_the_library():
    previews = []
    result = run_comparison(REQUEST, StageCache(), preview=previews.append)
    assert [len(preview.maps) for preview in previews] == [1, 2]
    X, y = ppu.Toy("moons").sample(60, 0)
    for name, shown in zip(CLASSIFIERS, result.maps, strict=True):
        proba = ppu.Ensemble(name, 4, random_state=0).fit(X, y).member_proba(shown.grid.points)
        assert np.array_equal(shown.scores, ppu.bregman(proba))


def test_a_progress_callback_that_raises_stops_the_study():
    previews = []

    def give_up_after_one_panel(share, task):
        if previews:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        run_comparison(REQUEST, StageCache(), give_up_after_one_panel, previews.append)
    assert len(previews) == 1


def test_slow_maps_are_drafted_unless_they_are_cached(monkeypatch):
    monkeypatch.setattr("ppu_core.experiments.engine.landscapes._WORTH_A_DRAFT_SECONDS", 0)
    request = ExploreRequest(SMALL | {"classifier": "logistic", "n_members": 32})
    cache, drafts = StageCache(), []
    for _ in range(2):
        maps = run_maps(request, cache, preview=drafts.append)
    assert [len(found.landscape.members) for found in (*drafts, maps)] == [8, 32]
