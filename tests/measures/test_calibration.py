import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn import metrics
from sklearn.calibration import CalibratedClassifierCV, calibration_curve
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import GaussianNB

import ppu_core as ppu

MEASURES = [ppu.calibration_error, ppu.log_loss, ppu.brier_score, ppu.fit_temperature]


def forecasts(seed, n_classes=3, n_rows=400, sharpening=3.0):
    """A model whose logits are the true ones times `sharpening`, with labels and the truth."""
    rng = np.random.default_rng(seed)
    logits = 2 * rng.normal(size=(n_rows, n_classes))
    y = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    return softmax(sharpening * logits, axis=1), y, softmax(logits, axis=1)


@pytest.mark.parametrize("n_classes", [2, 3, 5])
def test_the_losses_are_those_of_scikit_learn(n_classes):
    pytest.importorskip("sklearn", minversion="1.7")
    proba, y, _ = forecasts(n_classes, n_classes, sharpening=20)
    assert proba[np.arange(len(y)), y].min() < 1e-17
    assert ppu.log_loss(proba, y) == pytest.approx(metrics.log_loss(y, proba))
    brier = metrics.brier_score_loss(y, proba, scale_by_half=False)
    assert ppu.brier_score(proba, y) == pytest.approx(brier)


@pytest.mark.parametrize("n_bins", [1, 10, 15])
def test_the_curve_and_its_error_match_independent_binning(n_bins):
    proba, y, _ = forecasts(n_bins)
    rows = pd.DataFrame({"said": proba.max(axis=1), "right": proba.argmax(axis=1) == y})
    curve = ppu.reliability_curve(proba, y, n_bins=n_bins)
    expected = calibration_curve(rows.right, rows.said, n_bins=n_bins)
    np.testing.assert_allclose([curve.accuracy, curve.confidence], expected)
    sums = rows.groupby(pd.cut(rows.said, np.linspace(0, 1, n_bins + 1))).sum()
    error = (sums.said - sums.right).abs().sum() / len(y)
    assert ppu.calibration_error(proba, y, n_bins=n_bins) == pytest.approx(error)


def test_a_bin_includes_its_upper_edge():
    said = np.array([0.65, 0.7, 0.71, 1.0])
    curve = ppu.reliability_curve(np.column_stack([said, 1 - said]), [0] * 4)
    assert curve.count.tolist() == [2, 1, 1]


def test_the_temperature_is_that_of_scikit_learn():
    pytest.importorskip("sklearn", minversion="1.8")
    X, y = ppu.Toy("moons", noise=0.4).sample(600, random_state=0)
    X = np.tile(X, 3)  # Naive Bayes counts each copy as new evidence.
    model = GaussianNB().fit(X[:100], y[:100])
    theirs = CalibratedClassifierCV(FrozenEstimator(model), method="temperature")
    theirs.fit(X[100:], y[100:])
    proba = model.predict_proba(X[100:])
    fitted = ppu.fit_temperature(proba, y[100:])
    assert fitted > 2
    found = ppu.apply_temperature(proba, fitted)
    np.testing.assert_allclose(found, theirs.predict_proba(X[100:]), atol=2e-3)


@pytest.mark.parametrize("seed", range(6))
def test_the_fit_undoes_a_known_sharpening_and_nothing_beats_the_truth(seed):
    sharpening = (0.2, 0.5, 1.5, 3, 8, 20)[seed]
    proba, _, truth = forecasts(seed, 2 + seed % 3, sharpening=sharpening)
    assert ppu.fit_temperature(proba, truth) == pytest.approx(sharpening)
    np.testing.assert_allclose(ppu.apply_temperature(proba, sharpening), truth)
    for measure in (ppu.calibration_error, ppu.log_loss, ppu.brier_score):
        assert measure(truth, truth) < measure(proba, truth)


@pytest.mark.parametrize("measure", MEASURES)
def test_true_probabilities_count_as_labels_in_those_shares(measure):
    proba = np.array([[0.9, 0.1], [0.25, 0.75]])
    by_labels = measure(proba.repeat(4, axis=0), [0, 0, 0, 1, 0, 0, 1, 1])
    assert measure(proba, [[0.75, 0.25], [0.5, 0.5]]) == pytest.approx(by_labels)


def test_the_fit_at_its_limits():
    assert ppu.fit_temperature([[0.8, 0.2]], [0]) == 0.01
    assert ppu.fit_temperature([[0.8, 0.2]], [1]) == 100
    assert ppu.fit_temperature([[1, 0], [0.5, 0.5], [0, 1]], [0, 0, 0]) == 1
    assert ppu.fit_temperature([[0.9, 0.1]] * 4 + [[1, 0]], [0, 0, 0, 1, 1]) == pytest.approx(2)
    assert ppu.apply_temperature([[0.6, 0.4, 0]], 1e-6).tolist() == [[1, 0, 0]]


@pytest.mark.parametrize("measure", MEASURES)
def test_labels_may_be_names_or_booleans(measure):
    proba, y, _ = forecasts(0, 2)
    names = pd.Series(np.array(["yes", "no"])[y])
    assert measure(proba, names, classes=["yes", "no"]) == measure(proba, y)
    assert measure(proba, y == 1) == measure(proba, y * 1.0) == measure(proba, y)


@pytest.mark.parametrize(
    ("proba", "y", "classes", "message"),
    [
        ([0.2, 0.8], [0, 1], None, "shape"),
        ([[2, -1]], [0], None, "softmax"),
        ([[0.5, np.nan]], [0], None, "NaN"),
        ([[0.5, 0.5]], [0, 1], None, "one label per row"),
        ([[0.5, 0.5]], ["a"], None, "classes=model"),
        ([[0.5, 0.5]], [-1], None, "holds -1"),
        ([[0.5, 0.5]], [None], None, "holds None"),
        ([[0.5, 0.5]], ["a"], ["a", "a"], "once"),
        ([[0.5, 0.5]], [[0.9, 0.9]], None, "sum to one"),
        (np.empty((0, 2)), [], None, "empty"),
    ],
)
def test_bad_input_is_named(proba, y, classes, message):
    for measure in MEASURES:
        with pytest.raises(ppu.InputError, match=message):
            measure(proba, y, classes=classes)


def test_bad_options_are_named():
    with pytest.raises(ppu.InputError, match="temperature"):
        ppu.apply_temperature([[0.5, 0.5]], 0)
    with pytest.raises(ppu.InputError, match="n_bins"):
        ppu.calibration_error([[0.5, 0.5]], [0], n_bins=0)
