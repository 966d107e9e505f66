import json

import numpy as np
import pytest

from ppu_core import Ensemble, InputError
from ppu_core.base.arrays import Scaling
from ppu_core.data.toys import PROBLEMS
from ppu_core.experiments.engine.budget import check_budget
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.datasets import Dataset, toy_dataset
from ppu_core.experiments.engine.grids import toy_grid
from ppu_core.experiments.engine.landscapes import accuracy, landscape, landscape_work
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.settings import PARAMETERS, Settings, keys_of
from ppu_core.experiments.studies.explore.inspection import inspect
from ppu_core.experiments.studies.explore.recipes import recipe
from ppu_core.experiments.studies.scoreboard.methods import BENCHMARK_METHODS
from ppu_core.figures.common.maps import probability_cell
from ppu_core.figures.common.painting import painting
from ppu_core.figures.common.scenes import Scene
from ppu_core.figures.common.small_maps import score_cells
from ppu_core.measures.methods import METHODS
from ppu_core.measures.trust import UNFAMILIAR
from ppu_core.models.classifiers import CLASSIFIERS
from ppu_core.models.samplings import SAMPLINGS
from tests.support.inputs import ends

SMALL = Settings({"n_members": 3, "n_samples": 60, "resolution": 20})
CACHE = StageCache()


def pipeline_for(settings, cache=CACHE):
    return Pipeline(settings, toy_dataset(settings), cache)


def run(settings, cache=CACHE):
    return landscape(pipeline_for(settings, cache), toy_grid(settings))


def assert_finite(settings):
    shown = run(settings)
    assert all(np.isfinite(a).all() for a in (shown.members, shown.scores, shown.truth)), settings
    return shown


@pytest.mark.parametrize("problem", PROBLEMS)
@pytest.mark.parametrize(
    "choice",
    [{"classifier": name} for name in CLASSIFIERS] + [{"method": name} for name in METHODS],
    ids=str,
)
def test_the_corners_of_every_geometry_are_finite(problem, choice):
    for separation in ends(PARAMETERS[f"{problem}.separation"]):
        for noise in ends(PARAMETERS[f"{problem}.noise"]):
            geometry = {f"{problem}.separation": separation, f"{problem}.noise": noise}
            assert_finite(SMALL | choice | geometry | {"problem": problem, "n_samples": 20})


@pytest.mark.parametrize(
    ("kind", "name"),
    [("problem", name) for name in PROBLEMS]
    + [("classifier", name) for name in CLASSIFIERS]
    + [("method", name) for name in METHODS],
)
@pytest.mark.slow
def test_the_ends_of_every_slider_are_finite_and_within_budget(kind, name):
    declared = {**PROBLEMS, **CLASSIFIERS, **METHODS}[name]
    general = ["n_samples", "n_members", "sampling", "seed", "zoom", "resolution"]
    for key in keys_of(declared) + general:
        for value in ends(PARAMETERS[key]):
            full = Settings({kind: name, key: value})
            check_budget([landscape_work(pipeline_for(full), toy_grid(full))])
            assert_finite(SMALL | {kind: name, key: value})


@pytest.mark.parametrize("method", METHODS)
def test_a_sample_with_one_class_is_finite_and_draws(method):
    settings = SMALL | {"circular.noise": 0.01, "circular.dead_zone": 0.5, "method": method}
    shown = assert_finite(settings)
    assert set(shown.data.y) == {1}
    cells = [probability_cell(shown, "", member_boundaries=True), *score_cells([shown], [""])]
    assert json.dumps(painting(Scene(cells, 2, 300, ("x", "y"))), allow_nan=False)


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_every_source_works_with_every_measure(sampling):
    three = SMALL | {"problem": "ring_blobs", "ring_blobs.n_classes": 3, "sampling": sampling}
    for method in METHODS.values():
        if "proba" in method.needs:
            shown = assert_finite(three | {"method": method.name})
            assert shown.settings.sampling.name == sampling
            assert np.ptp(shown.scores) > 0.01, method.name


def test_changing_the_method_or_the_view_does_not_retrain(monkeypatch):
    fits, fit, cache = [], Ensemble.fit, StageCache()
    monkeypatch.setattr(Ensemble, "fit", lambda *a, **k: fits.append(1) or fit(*a, **k))
    for change in [{}, {"method": "tracin"}, {"zoom": 2}, {"method": "dirichlet"}, {"svm.C": 3}]:
        run(SMALL | change, cache)
    assert len(fits) == 1
    run(SMALL | {"seed": 1}, cache), run(SMALL, cache)
    assert len(fits) == 2


@pytest.mark.parametrize(
    "change",
    [{"method": name} for name in METHODS]
    + [{"classifier": "svm", "svm.C": 10, "sampling": "fresh", "problem": "moons", "seed": 3}]
    + [{"percentile": True}, {"percentile": True, "method": "tracin", "tracin.automatic": True}]
    + [{"classifier": "naive_bayes", "problem": "ring_blobs", "ring_blobs.n_classes": 3}]
    + [{"sampling": name} for name in SAMPLINGS]
    + [{"sampling": "dropout", "dropout.dropout_rate": 0.5, "classifier": "knn"}]
    + [{"classifier": "gaussian_process", "method": "second_order"}]
    + [{"method": "bias", "sampling": "laplace", "percentile": True, "seed": 2}]
    + [{"method": "bias", "sampling": "fresh", "problem": "ring_blobs", "ring_blobs.n_classes": 3}],
    ids=str,
)
def test_the_downloaded_code_gives_the_downloaded_numbers(change):
    shown, names = run(SMALL | change, StageCache()), {}
    exec(recipe(shown, shown.settings.sampling.name), names)
    table = shown.table()
    assert np.array_equal(table[["x1", "x2"]], names["points"])
    assert np.array_equal(table[shown.settings["method"]], names["scores"])
    assert table["p_1"].to_numpy() == pytest.approx(names["proba"].mean(axis=0)[:, 1])


def test_accuracy_agrees_with_counting_and_with_the_normal_table():
    pipeline = pipeline_for(SMALL | {"problem": "blobs", "classifier": "decision_tree"})
    found = accuracy(pipeline)
    X, y = pipeline.data.toy.sample(40_000, random_state=9)
    assert found.reached == pytest.approx(pipeline.ensemble().score(X, y), abs=0.015)
    assert found.best == pytest.approx(0.9214, abs=0.01)  # Φ(√2)


def test_inspection_agrees_with_the_map_and_names_a_confident_mistake():
    settings = SMALL | {"classifier": "knn", "circular.dead_zone": 0.8}
    shown = run(settings)
    seen = inspect(pipeline_for(settings), shown, tuple(shown.grid.points[210]), UNFAMILIAR)
    assert seen.score == pytest.approx(shown.scores[210])
    assert seen.votes.tolist() == [0, 3]
    assert "wrong: the truth is clearly class 0" in seen.meaning()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"n_members": 256, "resolution": 200, "problem": "ring_blobs"}, "MB.*resolution"),
        ({"method": "tracin", "tracin.iterations": 75, "n_samples": 10_000}, "iterations"),
    ],
)
def test_heavy_work_is_refused_with_what_to_lower(change, message):
    settings = Settings(change | {"ring_blobs.n_classes": 3})
    with pytest.raises(InputError, match=message):
        check_budget([landscape_work(pipeline_for(settings), toy_grid(settings))])


def test_axes_hold_still_unless_the_geometry_moves():
    assert toy_grid(SMALL) == toy_grid(SMALL | {"n_samples": 5000, "seed": 4, "method": "flip"})
    assert toy_grid(SMALL) != toy_grid(SMALL | {"circular.separation": 3})


def test_tables_that_differ_only_in_units_do_not_share_answers():
    X, y = SMALL.toy().sample(60, 0)
    settings, cache, point = SMALL | {"classifier": "knn"}, StageCache(), np.array([[1.0, 0.0]])

    def answer(rows, cache):
        data = Dataset(rows, y, ("a", "b"), scaling=Scaling.of(rows))
        return Pipeline(settings, data, cache).proba(point)

    small, large = answer(X, cache), answer(8 * X, cache)
    assert np.array_equal(large, answer(8 * X, StageCache()))
    assert not np.array_equal(large, small)


def test_no_two_declarations_share_a_name():
    # A name is the prefix of its settings, so a clash would mix them up.
    names = [*PROBLEMS, *CLASSIFIERS, *BENCHMARK_METHODS]
    assert len(names) == len(set(names))
