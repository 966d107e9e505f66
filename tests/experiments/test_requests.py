"""A page's study, called without the app."""

import numpy as np
import pytest

import ppu_core as ppu
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.studies.compare import CompareRequest, run_comparison

SMALL = ppu.Settings({"n_members": 4, "n_samples": 60, "resolution": 20, "problem": "moons"})
CLASSIFIERS = ("knn", "logistic", "naive_bayes")
REQUEST = CompareRequest(SMALL, "classifier", CLASSIFIERS, rows=("uncertainty",))


def test_a_comparison_matches_the_library():
    result = run_comparison(REQUEST, StageCache())
    X, y = ppu.Toy("moons").sample(60, 0)
    for name, shown in zip(CLASSIFIERS, result.maps, strict=True):
        proba = ppu.Ensemble(name, 4, random_state=0).fit(X, y).member_proba(shown.grid.points)
        assert np.array_equal(shown.scores, ppu.bregman(proba))


def test_a_progress_callback_that_raises_stops_the_study():
    late = []

    def give_up_after_one_panel(share, task):
        if share > 1 / 3:
            late.append(share)
            raise TimeoutError

    with pytest.raises(TimeoutError):
        run_comparison(REQUEST, StageCache(), give_up_after_one_panel)
    assert len(late) == 1
    assert late[0] <= 2 / 3
