"""Noise, variance and bias from one sample: identities, bad input, and the exact bias."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import entropy, gmean

import ppu_core as ppu
from ppu_core.measures.estimated_decomposition import EstimatedTruth

TOY = ppu.Toy("moons")
X, y = TOY.sample(100, 0)
POINTS = TOY.sample(20, 1)[0]
PROBA = np.random.default_rng(0).dirichlet([2, 2], (5, 20))
FAMILIES = np.random.default_rng(1).dirichlet([3, 3], (3, 4, 20))


@pytest.fixture(scope="module")
def found():
    return ppu.estimate_decomposition(PROBA, X, y, POINTS)


def truth_of(families):
    return EstimatedTruth.at(SimpleNamespace(family_proba=lambda points: list(families)), POINTS)


def centre(members):
    return gmean(members) / gmean(members).sum(axis=1, keepdims=True)


@pytest.mark.parametrize("loss", ["log", "brier"])
def test_the_terms_follow_their_formulas(loss):
    pooled = FAMILIES.reshape(-1, 20, 2)
    q, found = centre(pooled), truth_of(FAMILIES).decompose(PROBA, loss)
    if loss == "log":
        noise, gap = entropy(q, axis=1), entropy(q, centre(PROBA), axis=1)
        variance = entropy(centre(PROBA)[None], PROBA, axis=2).mean(axis=0)
        error = entropy(pooled, pooled.mean(axis=0)[None], axis=2).mean(axis=0) / 3
    else:
        noise, gap = 1 - (q**2).sum(axis=1), ((PROBA.mean(axis=0) - q) ** 2).sum(axis=1)
        variance, error = PROBA.var(axis=0).sum(axis=1), pooled.var(axis=0).sum(axis=1) / 3
    expected = [noise, variance, gap**2 / (gap + error)]
    assert_allclose([found.noise, found.variance, found.bias], expected, atol=1e-9)


def test_with_a_reference_that_is_sure_the_total_is_the_expected_loss():
    q = FAMILIES[0, 0]
    total = truth_of([q[None]] * 2).decompose(PROBA).total
    assert_allclose(total, -(q * np.log(PROBA)).sum(axis=2).mean(axis=0))
    assert_allclose(truth_of([q[None]]).decompose(q[None]).bias, 0, atol=1e-12)


def test_the_noise_is_the_samples_and_the_variance_the_members(found):
    others = ppu.estimate_decomposition(PROBA[:2, :, ::-1], X, y, POINTS)
    assert np.array_equal(others.noise, found.noise)
    assert np.array_equal(found.variance, ppu.bregman(PROBA))
    reseeded = ppu.estimate_decomposition(PROBA, X, y, POINTS, random_state=1)
    assert 0 < np.abs(reseeded.noise - found.noise).mean() < 0.05


def test_a_point_does_not_depend_on_the_others(found, monkeypatch):
    monkeypatch.setattr("ppu_core.measures.estimated_decomposition._POINTS_PER_CHUNK", 3)
    shares = []
    some = ppu.estimate_decomposition(
        PROBA[:, 10:], X, y, POINTS[10:], progress=lambda share, text: shares.append(share)
    )
    assert_allclose(some.total, found.total[10:], atol=1e-4)
    assert shares == sorted(shares)
    assert 0.8 < shares[-1] <= 1


def test_units_column_order_and_the_labels_names_do_not_matter(found):
    rows, points = (pd.DataFrame(a * [1024, 1] + 7, columns=["a", "b"]) for a in (X, POINTS))
    labels = np.array(["no", "yes"])[y]
    again = ppu.estimate_decomposition(PROBA, rows, labels, points[["b", "a"]])
    assert_allclose(again.total, found.total, atol=1e-3)


def test_hard_votes_an_absent_class_and_the_farthest_points_are_finite():
    votes, points = np.eye(3)[[[0, 1, 2], [0, 2, 2]]], [[0, 0], [1e30, 0], [1e308, -1e308]]
    assert np.isfinite(ppu.estimate_decomposition(votes, X, y, points, classes=[2]).total).all()
    assert np.isfinite(ppu.estimate_decomposition(PROBA[:, :3], X, y, points).total).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"proba": PROBA[0]}, "proba"),
        ({"proba": 2 * PROBA}, "proba"),
        ({"proba": PROBA[:, :5]}, r"shape \(members, 20, 2\)"),
        ({"y": np.arange(100) % 3}, r"shape \(members, 20, 3\)"),
        ({"proba": PROBA[:, :0], "points": POINTS[:0]}, "one or more points"),
        ({"X": X[:0], "y": y[:0], "classes": [0, 1]}, "at least one row"),
        ({"X": X * np.nan}, "X holds NaN"),
        ({"points": POINTS[:, :1]}, r"points must have shape \(rows, 2\)"),
        ({"y": y[1:]}, "one label per row"),
        ({"y": 0 * y}, "only one class"),
        ({"y": X[:, 0]}, "continuous"),
        ({"y": ["a", None] * 50}, "no label"),
        ({"loss": "zero_one"}, "brier"),
        ({"random_state": "a"}, "seed"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ppu.InputError, match=message):
        ppu.estimate_decomposition(**{"proba": PROBA, "X": X, "y": y, "points": POINTS} | change)


def exact_and_estimated(toy, classifier, options=None, loss="log"):
    (rows, labels), (points, _) = toy.sample(500, 7), toy.sample(500, 8)
    ensemble = ppu.Ensemble(classifier, 16, options=options, random_state=7).fit(rows, labels)
    proba = ensemble.member_proba(points)
    exact = ppu.decompose(proba, toy.posterior(points), loss)
    return exact, ppu.estimate_decomposition(proba, rows, labels, points, loss)


@pytest.mark.parametrize(
    ("toy", "classifier", "options", "loss"),
    [
        (ppu.Toy("moons"), "logistic", None, "log"),
        (ppu.Toy("circular"), "decision_tree", {"max_depth": 2}, "brier"),
        (ppu.Toy("ring_blobs", n_classes=3), "naive_bayes", None, "log"),
    ],
    ids=str,
)
def test_a_stiff_models_bias_is_found_where_it_is(toy, classifier, options, loss):
    exact, estimated = exact_and_estimated(toy, classifier, options, loss)
    assert exact.bias.mean() > 0.02
    assert np.corrcoef(exact.bias, estimated.bias)[0, 1] > 0.8
    assert estimated.bias.mean() == pytest.approx(exact.bias.mean(), rel=0.3)
    assert np.corrcoef(exact.noise, estimated.noise)[0, 1] > 0.8


@pytest.mark.parametrize(
    ("problem", "classifier"), [("blobs", "logistic"), ("moons", "neural_net")]
)
def test_a_model_that_fits_is_not_called_biased(problem, classifier):
    exact, estimated = exact_and_estimated(ppu.Toy(problem), classifier)
    assert max(exact.bias.mean(), estimated.bias.mean()) < 0.02
