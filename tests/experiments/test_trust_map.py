import numpy as np
import pytest

from ppu_core import Settings
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.grids import Grid, toy_grid
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.studies.explore.maps import ExploreRequest, run_details, run_maps
from ppu_core.experiments.studies.explore.trust_maps import trust_map
from ppu_core.measures.trust import MISFIT, NOISY, SAFE, STATES, misfit, shortfall

CACHE = StageCache()
SMALL = Settings({"n_members": 16, "resolution": 30})


@pytest.mark.parametrize(
    ("changes", "point", "state"),
    [
        ({}, (0, 0), "safe"),
        ({"circular.dead_zone": 0.25}, (0, 0), "unfamiliar"),
        ({}, (5, 5), "unfamiliar"),
        ({"problem": "blobs", "classifier": "logistic", "n_samples": 3000}, (0, 0), "noisy"),
    ],
)
def test_the_trust_map_names_each_cause(changes, point, state):
    pipeline = Pipeline.on_toy(Settings(changes | {"n_members": 32}), CACHE)
    assert STATES[trust_map(pipeline, np.array([point], float), 0.1)[0]].name == state


def test_more_data_is_the_remedy_for_unstable_places():
    def unstable(n_samples):
        pipeline = Pipeline.on_toy(SMALL | {"n_members": 16, "n_samples": n_samples}, CACHE)
        states = trust_map(pipeline, toy_grid(SMALL).points, 0.1)
        return sum(STATES[state].name == "unstable" for state in states)

    assert unstable(50) > 3 * unstable(3000)


def states_and_truth(settings, points):
    return trust_map(Pipeline.on_toy(settings, CACHE), points, 0.1), settings.toy().posterior(
        points
    )


def test_a_shortfall_is_doubt_that_overlap_does_not_explain():
    reference = np.array([0.99, 0.99, 0.85, 0.85, 0.7, 0.05])
    model = np.array([0.5, 0.96, 0.75, 0.99, 0.1, 0.9])
    found = shortfall(np.c_[model, 1 - model], np.c_[reference, 1 - reference])
    assert found == pytest.approx([0.49, 0, 0, 0, 0, 0.85])
    assert misfit(found[[0, 0, 1]], np.array([0.2, 0.3, 0])).tolist() == [True, False, False]


@pytest.mark.parametrize("seed", range(3))
def test_a_straight_boundary_on_a_ring_is_a_misfit_and_noisy_only_where_classes_overlap(seed):
    settings = SMALL | {"classifier": "logistic", "seed": seed}
    states, truth = states_and_truth(settings, settings.toy().sample(1000, 99)[0])
    assert (states[truth.max(axis=1) > 0.95] == MISFIT).mean() > 0.85
    assert (truth[states == NOISY].max(axis=1) > 0.95).sum() <= 5 < (states == NOISY).sum()


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"problem": "blobs", "classifier": "logistic"},
        {"problem": "moons", "classifier": "decision_tree", "sampling": "seed"},
    ],
)
def test_a_model_that_fits_is_not_called_a_misfit(changes):
    settings = SMALL | changes
    states, _ = states_and_truth(settings, settings.toy().sample(1000, 99)[0])
    assert (states == MISFIT).mean() < 0.01


def test_members_that_are_sure_and_wrong_together_are_not_safe():
    settings = SMALL | {"problem": "moons", "classifier": "decision_tree", "n_samples": 2000}
    settings |= {"decision_tree.max_depth": 2}
    points = settings.toy().sample(2000, 99)[0]
    states, truth = states_and_truth(settings, points)
    predicted = Pipeline.on_toy(settings, CACHE).predictive(points).argmax(axis=1)
    wrong = truth[np.arange(len(points)), predicted] < 0.2
    assert wrong.sum() > 20
    assert SAFE not in states[wrong]


@pytest.mark.parametrize("classifier", ["neural_net", "logistic", "gaussian_process"])
def test_a_dead_zone_is_noisy_only_at_a_rim_where_the_classes_do_overlap(classifier):
    def inside(half_width):
        settings = SMALL | {"classifier": classifier, "circular.dead_zone": half_width}
        span = (-0.9 * half_width, 0.9 * half_width)
        return states_and_truth(settings, Grid(span, span, 15).points)

    assert NOISY not in inside(0.25)[0]
    states, truth = inside(0.5)  # Its corners reach the true boundary.
    assert (states == NOISY).mean() < 0.1
    assert (truth[states == NOISY].max(axis=1) < 0.95).all()


@pytest.mark.parametrize("classifier", ["logistic", "knn"])
def test_the_inspector_names_the_state_of_the_pixel_and_gives_no_other_advice(classifier):
    settings = SMALL | {"classifier": classifier}
    drawn = run_maps(ExploreRequest(settings, tolerated_risk=0.1), CACHE)
    grid, states = drawn.landscape.grid, drawn.trust_states
    for state, cell in zip(*np.unique(states, return_index=True), strict=True):
        off_centre = tuple(grid.points[cell] + 0.4 * (grid.xs[1] - grid.xs[0]))
        for risk in (0.1, None):
            maps = run_maps(ExploreRequest(settings, point=off_centre, tolerated_risk=risk), CACHE)
            words = run_details(maps, CACHE).inspection.meaning()
            assert f"this place is marked {STATES[state].name}" in words
            advised = [other for other in STATES if f"helps: {other.remedy}" in words]
            assert advised == [STATES[state]] * bool(state != SAFE)
