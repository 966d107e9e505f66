from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_iris, make_blobs, make_classification
from sklearn.metrics import log_loss
from sklearn.svm import SVC

from ppu_core import Ensemble, Toy
from ppu_core.base.progress import silent
from ppu_core.models.classical import svm
from ppu_core.models.classical.newton import softmax_newton
from ppu_core.models.resamples import Sample

RING = Toy("ring_blobs", n_classes=3)
DATA = {
    "ring": lambda seed: (*RING.sample(2500, seed), 500, 2),
    "ring, 50 rows": lambda seed: (*RING.sample(2000, seed), 50, 2),
    "iris": lambda seed: (*load_iris(return_X_y=True), 75, 0.2),
    "five classes": lambda seed: (
        *make_classification(2000, 12, n_informative=6, n_classes=5, random_state=seed),
        400,
        0.03,
    ),
}


@pytest.mark.parametrize("name", DATA)
def test_multiclass_log_loss_is_within_three_percent_of_scikit_learns(name):
    losses = []
    for seed in range(3):
        X, y, n_train, gamma = DATA[name](seed)
        train, test = np.split(np.random.default_rng(seed).permutation(len(y)), [n_train])
        reference = CalibratedClassifierCV(SVC(gamma=gamma), ensemble=False)
        ensembles = (
            Ensemble("svm", 8, options={"gamma": gamma}, random_state=seed),
            Ensemble(reference, 8, random_state=seed),
        )
        fitted = (ensemble.fit(X[train], y[train]) for ensemble in ensembles)
        losses.append([log_loss(y[test], model.predict_proba(X[test])) for model in fitted])
    ours, scikit_learns = np.mean(losses, axis=0)
    assert ours < 1.03 * scikit_learns


@pytest.mark.parametrize("present", [[0, 1, 2, 3], [0, 2, 3], [1, 3]])
def test_margins_are_the_sums_of_scikit_learns_pairwise_margins(present):
    X, labels = make_blobs(120, centers=len(present), cluster_std=4, random_state=0)
    y, weights = np.array(present)[labels], np.random.default_rng(0).uniform(0.2, 3, 120)
    training = svm._Training(X, y, weights, 1.0, 0.1)
    dual_weights, intercepts = svm._solve_pairwise(training, 4)
    found = training.support(dual_weights).pairwise_totals(X)[0, 0] + intercepts[:, None]

    expected = np.zeros((4, 120))
    for label in present:
        for rival in set(present) - {label}:
            rows = np.isin(y, [label, rival])
            machine = SVC(gamma=0.1).fit(X[rows], y[rows] == label, sample_weight=weights[rows])
            expected[label] += machine.decision_function(X)
    assert found == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("sizes", [(30, 30, 1), (30, 0, 30), (0, 0, 5, 5), (1, 1, 1), (2, 2, 2)])
def test_rare_classes_are_learned_and_missing_ones_get_nothing(sizes):
    centres = 3 * np.eye(len(sizes))
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = centres[y] + np.random.default_rng(0).normal(scale=0.2, size=centres[y].shape)
    ensemble = Ensemble("svm", 3, sampling="seed", options={"C": 10, "gamma": 0.5}, random_state=0)
    proba = ensemble.fit(X, y, classes=range(len(sizes))).member_proba(X)
    assert (proba.argmax(axis=2) == y).all()
    assert not proba[:, :, np.array(sizes) == 0].any()


def test_bootstraps_of_three_rows_give_probability_to_the_classes_that_they_hold():
    ensemble = Ensemble("svm", 40, random_state=0).fit(np.eye(3), [0, 1, 2])
    assert set(ensemble.has_class_.sum(axis=1)) == {1, 2, 3}
    proba = ensemble.member_proba(np.eye(3))
    assert proba.sum(axis=2) == pytest.approx(1)
    assert np.array_equal(proba.diagonal(axis1=1, axis2=2) > 0.5, ensemble.has_class_)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_fractional_weights_set_the_odds_where_the_features_say_nothing(n_classes):
    y = np.arange(600) % n_classes
    class_weights = np.array([0.25, 0.75, 1.5])[:n_classes]
    sample = Sample(np.zeros((600, 2)), y, class_weights[y][None], np.zeros(1, int))
    resamples = SimpleNamespace(samples=lambda: [sample], n_classes=n_classes)
    members = svm.fit_svms(resamples, silent, C=1.0, gamma=1.0)
    expected = class_weights / class_weights.sum()
    assert members.proba(np.zeros((1, 2)))[0, 0] == pytest.approx(expected, abs=0.02)


def test_multiclass_calibration_is_not_fooled_by_copies_of_a_row():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(300, 2)), rng.integers(3, size=300)
    memoriser = Ensemble("svm", 8, options={"gamma": 500, "C": 100}, random_state=0).fit(X, y)
    assert np.median(memoriser.member_proba(X).max(axis=2)) < 0.5


def test_softmax_newton_finds_scipys_minimum():
    rng = np.random.default_rng(0)
    features, targets = rng.normal(size=(50, 4, 2)), rng.dirichlet(np.full(4, 0.3), 50)
    weights, ridge, prior = rng.uniform(0, 2, 50), rng.uniform(0.1, 1, 6), 5 * rng.normal(size=6)

    def loss(parameters):
        log_proba = log_softmax(features @ parameters[:2] + parameters[2:], axis=1)
        return ridge @ (parameters - prior) ** 2 / 2 - weights @ (targets * log_proba).sum(axis=1)

    found = softmax_newton(features, targets, weights, ridge, prior)
    assert found == pytest.approx(minimize(loss, np.zeros(6)).x, abs=1e-4)
