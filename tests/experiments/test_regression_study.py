import numpy as np
import pytest
from scipy.stats import norm

from ppu_core.base.errors import InputError
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.settings import Settings
from ppu_core.experiments.studies.explore.edits import ERASE, TRUE_LABELS, Edit
from ppu_core.experiments.studies.regression import (
    PAINT,
    POINTS,
    RegressionRequest,
    dab,
    preview_request,
    run_regression,
)

RIGHT_MODEL = {"model": "linear", "curve": "line", "growth": 0.0}


def run(seed=0, n_samples=100, **fields):
    settings = Settings({"seed": seed, "n_samples": n_samples})
    return run_regression(RegressionRequest(settings, **fields), StageCache())


@pytest.mark.parametrize("level", [60, 90])
def test_the_right_models_bands_hold_what_they_state_over_seeds(level):
    found = [run(seed, level=level, **RIGHT_MODEL).curves for seed in range(100)]
    for band, slack in (("aleatoric", 0.015), ("total", 0.015), ("epistemic", 0.07)):
        held = np.mean([curves[f"{band}_coverage"] for curves in found])
        assert held == pytest.approx(level / 100, abs=slack)
    ratio = np.mean([curves["true_epistemic"] / curves["epistemic"] for curves in found])
    assert ratio == pytest.approx(1, abs=0.05)


def test_the_true_epistemic_band_holds_the_curve_at_its_rate_where_the_model_does_not():
    found = [run(seed, model="linear", degree=3).curves for seed in range(60)]
    held = np.mean([curves["error"] < curves["true_epistemic"] for curves in found])
    assert held == pytest.approx(0.9, abs=0.05)
    assert np.mean([curves["epistemic_coverage"] for curves in found]) < 0.5


def test_coverage_is_the_share_of_new_points_in_the_band():
    result = run()
    curves, new = (
        result.curves,
        result.request.problem.outputs(POINTS, 4000, np.random.default_rng(0)),
    )
    for band in ("aleatoric", "total"):
        counted = (np.abs(new - curves["mean"]) < curves[band]).mean(axis=0)
        assert curves[f"{band}_coverage"] == pytest.approx(counted, abs=0.035)
    assert np.mean(np.abs(new - curves["truth"]) < curves["true_aleatoric"]) == pytest.approx(
        0.9, abs=0.003
    )
    among, in_gap = (
        curves["total_coverage"][at].mean() for at in (abs(POINTS) > 1.5, abs(POINTS) < 1.5)
    )
    assert result.coverage("total") == f"{among:.0%} among the data and {in_gap:.0%} in the gap"
    assert "gap" not in run(gap=0.0).coverage("total")


def test_a_larger_sample_keeps_the_rows_and_leaves_the_gap_empty():
    few, many = run(n_samples=20).rows, run(n_samples=500).rows
    assert (few.x == many.x[:20]).all()
    assert (few.y == many.y[:20]).all()
    assert 1.5 <= np.abs(many.x).min() < np.abs(many.x).max() <= 5


def test_painted_points_stay_where_they_are_put_and_measured_ones_follow_the_truth():
    before = run()
    painted, measured = (run(edits=(dab(how, (0, -2)),) * 3) for how in (PAINT, TRUE_LABELS))
    assert painted.rows.y[100:].mean() == pytest.approx(-2, abs=0.2)
    assert measured.rows.y[100:].mean() == pytest.approx(1, abs=0.3)
    assert measured.widening("epistemic") < 0.6 * before.widening("epistemic")
    erased = run(edits=(dab(ERASE, (before.rows.x[0], before.rows.y[0])),))
    assert before.rows.x[0] not in erased.rows.x
    assert len(erased.rows.x) > 80
    with pytest.raises(InputError, match="erased"):
        run(edits=(Edit(ERASE, 0, 0, 100),))


@pytest.mark.parametrize("seed", range(12))
def test_any_edits_give_finite_bands(seed):
    rng = np.random.default_rng(seed)
    edits = [Edit(ERASE, *rng.normal(0, 3, 2), rng.uniform(1, 12))]
    edits += [
        Edit(how, *rng.normal(0, 10.0 ** rng.integers(4), 2), 0.4) for how in ("0", "true") * 3
    ]
    model = ("linear", "gaussian_process", "neural_net")[seed % 3]
    result = run(seed, 20, model=model, steps=16, degree=3, edits=tuple(edits))
    assert np.isfinite(result.table()).all(axis=None)


@pytest.mark.parametrize("model", ["linear", "gaussian_process", "neural_net"])
def test_a_preview_and_the_downloaded_code_give_the_pages_bands(model):
    result, names = run(3, model=model, steps=40, level=80, edits=(dab(PAINT, (0, 1)),)), {}
    exec(result.recipe(), names)
    preview = run_regression(preview_request(result.request), StageCache())
    assert names["z"] == pytest.approx(norm.ppf(0.9))
    for bands in (names["bands"], preview.bands):
        assert bands.mean == pytest.approx(result.curves["mean"], abs=1e-3)
        assert names["z"] * bands.epistemic == pytest.approx(result.curves["epistemic"], abs=1e-3)
