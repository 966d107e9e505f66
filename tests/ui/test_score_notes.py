import numpy as np
import pytest

from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.settings import Settings
from ppu_core.experiments.studies.compare import CompareRequest, run_comparison
from ppu_core.experiments.studies.explore.maps import ExploreRequest, run_details, run_maps
from ppu_core.experiments.studies.second_order.maps import PartsRequest, run_part_maps
from ppu_core.experiments.studies.titanic import TitanicRequest, run_maskings
from ppu_core.ui.score_notes import floor_note

SMALL = Settings({"n_members": 16, "resolution": 40})


def explore(**changes):
    return run_maps(ExploreRequest(SMALL | changes), StageCache())


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"classifier": "knn"}, True),
        ({"classifier": "decision_tree", "percentile": True}, True),
        ({"classifier": "decision_tree", "method": "credal"}, True),
        ({"classifier": "decision_tree", "method": "bias"}, True),
        ({"classifier": "decision_tree", "method": "credal", "credal.loss": "brier"}, False),
        ({"classifier": "decision_tree", "method": "second_order"}, False),
        ({"classifier": "decision_tree", "decision_tree.max_depth": 1, "problem": "moons"}, False),
        ({"classifier": "knn", "sampling": "seed"}, False),
        ({"classifier": "logistic"}, False),
        ({}, False),
    ],
)
def test_the_floor_is_named_only_where_it_sets_the_highest_scores(changes, said):
    assert bool(floor_note(explore(**changes).context)) == said


def test_the_floors_share_is_what_a_milder_floor_takes_off_the_highest_scores():
    maps = explore(classifier="knn")
    highest = np.argsort(-maps.landscape.scores)[:80]
    p = np.maximum(maps.landscape.members[:, highest], 0.01)
    milder = -np.log(np.exp(np.log(p / p.sum(axis=2, keepdims=True)).mean(axis=0)).sum(axis=1))
    share = 1 - milder.sum() / maps.landscape.scores[highest].sum()
    assert f" {share:.0%} lower" in floor_note(maps.context)


def test_pages_with_several_panels_name_those_that_the_floor_sets():
    cache, trees = StageCache(), SMALL | {"classifier": "decision_tree"}
    row = run_comparison(CompareRequest(SMALL, "classifier", ("logistic", "knn")), cache)
    assert "scores (Nearest neighbours):" in floor_note(row.context)
    parts = run_part_maps(PartsRequest(trees, family="divergence"), cache)
    assert "(epistemic)" in floor_note(parts.context)
    assert not floor_note(run_part_maps(PartsRequest(trees), cache).context)
    assert floor_note(run_maskings(TitanicRequest(trees, add_back=(0,)), cache).context)


def test_one_members_accuracy_is_not_that_of_all_their_samples():
    cache = StageCache()
    few = {"problem": "blobs", "classifier": "knn", "n_samples": 30, "sampling": "fresh"}
    found = run_details(run_maps(ExploreRequest(SMALL | few), cache), cache).accuracy
    assert found.per_member + 0.01 < found.reached <= found.best
