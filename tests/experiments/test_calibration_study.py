from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

import ppu_core as ppu
from ppu_core.base.progress import silent
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.studies.calibration.recipes import sets_recipe, temperature_recipe
from ppu_core.experiments.studies.calibration.sets import SetsRequest, run_sets
from ppu_core.experiments.studies.calibration.temperature import TemperatureRequest, run_reliability
from ppu_core.figures.calibration import reliability_scene, sets_scene
from ppu_core.figures.common.painting import painting
from ppu_core.figures.common.plotly_maps import scene_figures
from ppu_core.ui.controls.base import Slider
from ppu_core.ui.live.films import Film
from ppu_core.ui.pages import calibration as page

SETTINGS = ppu.Settings(page.PAGE.defaults) | {"resolution": 30}
CACHE = StageCache()


def ran(code):
    names = {}
    exec(code, names)
    return names


@pytest.mark.parametrize("seed", range(4))
def test_the_network_is_overconfident_until_fitted_and_a_shift_breaks_that(seed):
    request = TemperatureRequest(SETTINGS | {"seed": seed})
    raw = run_reliability(request, CACHE)
    fitted = run_reliability(replace(request, temperature=raw.fitted), CACHE)
    shifted = run_reliability(replace(fitted.request, shift=2.0), CACHE)
    assert raw.fitted > 2
    assert raw.scores.mean_confidence > raw.scores.accuracy + 0.07
    assert fitted.scores.accuracy == raw.scores.accuracy
    assert raw.best.log_loss < fitted.scores.log_loss < raw.scores.log_loss
    assert fitted.scores.calibration_error < raw.scores.calibration_error
    assert fitted.scores.calibration_error < shifted.scores.calibration_error
    assert (shifted.fitted, shifted.best) == (raw.fitted, raw.best)
    assert raw.best.calibration_error == 0


def test_the_scores_are_what_new_labelled_rows_give():
    pytest.importorskip("sklearn", minversion="1.7")
    found = run_reliability(TemperatureRequest(SETTINGS, 1.0, 5.0), CACHE)
    X, y = SETTINGS.toy().sample(20_000, random_state=7)
    network = found.request.pipeline(CACHE).network()
    proba = ppu.apply_temperature(network.predict_proba(X + np.array([0.35, 0])), 5)
    assert found.scores.log_loss == pytest.approx(metrics.log_loss(y, proba), rel=0.06)
    assert found.scores.accuracy == pytest.approx(np.mean(proba.argmax(axis=1) == y), abs=0.02)
    best = metrics.brier_score_loss(y, SETTINGS.toy().posterior(X), scale_by_half=False)
    assert found.best.brier_score == pytest.approx(best, rel=0.06)


def test_the_maps_truth_moves_with_the_rows():
    table = run_reliability(TemperatureRequest(SETTINGS, 2.0), CACHE).table()
    centre = np.average(table[["x1", "x2"]], axis=0, weights=table.true_p_0)
    np.testing.assert_allclose(centre, [0.7, 0], atol=0.03)
    gap = np.where(table.p_1 > 0.5, table.p_1 - table.true_p_1, table.p_0 - table.true_p_0)
    np.testing.assert_allclose(table.overconfidence, gap)


@pytest.mark.parametrize("problem", ["circular", "ring_blobs"])
@pytest.mark.parametrize("coverage", [0.8, 0.95])
def test_splits_keep_the_promise_unless_the_rows_shift(problem, coverage):
    request = SetsRequest(SETTINGS | {"problem": problem}, coverage=coverage)
    marginal = run_sets(request, CACHE)
    assert marginal.overall.mean() == pytest.approx(coverage, abs=0.006)
    # The spread of a quantile of 500 rows, measured on 3,500 others.
    spread = np.sqrt(coverage * (1 - coverage) * (1 / 500 + 1 / 3500))
    assert marginal.overall.std() == pytest.approx(spread, rel=0.25)
    exact = marginal.exact_coverage(marginal.rows)
    assert exact.mean() == pytest.approx(marginal.overall[0], abs=0.02)
    assert marginal.worst_tenth < coverage - 0.1
    each = run_sets(replace(request, per_class=True), CACHE)
    np.testing.assert_allclose(each.by_class.mean(axis=0), coverage, atol=0.012)
    assert run_sets(replace(request, shift=2.0), CACHE).overall.mean() < coverage - 0.05


def test_the_downloaded_code_gives_the_pages_numbers():
    settings = SETTINGS | {"problem": "ring_blobs", "seed": 3}
    found = run_reliability(TemperatureRequest(settings, 0.5, 2.5), CACHE)
    names = ran(temperature_recipe(found.request))
    assert names["fitted"] == pytest.approx(found.fitted, rel=1e-4)
    np.testing.assert_allclose(names["curve"].accuracy, found.curve.accuracy, atol=1e-3)
    sets = run_sets(SetsRequest(settings, 0.5, 0.8, True, 100), CACHE)
    names = ran(sets_recipe(sets.request))
    np.testing.assert_allclose(names["exact_coverage"], sets.exact_coverage(sets.rows))


@pytest.mark.parametrize(
    ("maps", "kind", "parameter"),
    [
        (page.RELIABILITY, TemperatureRequest, page.TEMPERATURE),
        (page.RELIABILITY, TemperatureRequest, page.SHIFT),
        (page.SETS, SetsRequest, page.COVERAGE),
    ],
)
def test_a_drag_never_retrains_and_its_axes_hold_still(maps, kind, parameter, monkeypatch):
    request, cache = kind(SETTINGS), StageCache()
    maps.exact(request, cache, silent)
    monkeypatch.setattr(ppu.NeuralNet, "fit", lambda *_, **__: pytest.fail("It retrained."))
    values = (parameter.low, parameter.high)
    film = Film(maps, request, Slider(parameter.name, parameter, "", values, 0), cache, {})
    frames = [film.frames(at, [1 - at])[at] for at in (0, 1)]
    assert not any("members" in frame["note"] for frame in frames)
    for one, other in zip(*(frame["picture"]["cells"] for frame in frames), strict=True):
        assert (one["axes"], one["keys"]["bars"]) == (other["axes"], other["keys"]["bars"])
        assert one["layers"] != other["layers"]
        assert one["subheading"] != other["subheading"]


def test_the_set_map_names_each_points_set():
    found = run_sets(SetsRequest(SETTINGS | {"problem": "ring_blobs"}, coverage=0.95), CACHE)
    cell = sets_scene(found).cells[0]
    image, readout = cell.images[0], cell.readouts[0]
    for listed, band, code in zip(
        found.listed(found.on_map), image.values, readout.values, strict=True
    ):
        labels = np.flatnonzero(listed).tolist()
        assert readout.names[int(code)] == str(set(labels) or {})
        name = {0: "none", 2: "two", 3: "all"}.get(len(labels)) or f"class {labels[0]}"
        assert image.scale.bands[int(band)] == name


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "changes",
    [
        {"circular.noise": 0.01},
        {"circular.noise": 0.01, "circular.dead_zone": 0.5},
        {"problem": "blobs", "blobs.separation": 0.0, "n_samples": 20},
        {"zoom": 0.1, "neural_net.learning_rate": 0.1},
    ],
)
def test_extreme_settings_still_draw(changes):
    settings = SETTINGS | changes
    for scene in (
        reliability_scene(run_reliability(TemperatureRequest(settings, 2.0, 0.3), CACHE)),
        sets_scene(run_sets(SetsRequest(settings, 0.0, 0.99, True, 20), CACHE)),
    ):
        assert "nan" not in " ".join(cell["subheading"] for cell in painting(scene)["cells"])
        assert len(scene_figures(scene)) == len(scene.cells)
