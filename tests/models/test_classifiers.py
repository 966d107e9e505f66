"""Each batched classifier against the usual one, trained on the same rows."""

from functools import partial

import numpy as np
import pytest
import torch
from scipy.special import expit, softmax
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from ppu_core import Ensemble, NeuralNet, Toy
from ppu_core.data.toys import PROBLEMS
from ppu_core.models.classical.gaussian_process import averaged_log_odds
from ppu_core.models.classical.newton import logistic_newton
from ppu_core.models.neural.batched import Architecture, backward, cross_entropy_gradient, forward
from ppu_core.models.neural.optimizers import OPTIMIZERS, Adam

TOYS = [Toy("moons"), Toy("ring_blobs", separation=1.5, noise=0.4, n_classes=3)]


def difference(toy, name, usual, n_members=4, **options):
    X, y = toy.sample(300, random_state=0)
    points, _ = toy.sample(300, random_state=1)
    ours = Ensemble(name, n_members, options=options, random_state=0).fit(X, y)
    theirs = Ensemble(usual, n_members, random_state=0).fit(X, y)
    return ours.member_proba(points) - theirs.member_proba(points)


@pytest.mark.parametrize("toy", TOYS, ids=repr)
@pytest.mark.parametrize(
    ("name", "usual", "options", "tolerance"),
    [
        ("knn", KNeighborsClassifier(), {}, 1e-12),
        ("knn", KNeighborsClassifier(1), {"n_neighbors": 1}, 1e-12),
        ("knn", KNeighborsClassifier(40), {"n_neighbors": 40}, 1e-12),
        ("naive_bayes", GaussianNB(), {}, 1e-6),
        ("logistic", LogisticRegression(C=0.3, tol=1e-8), {"C": 0.3}, 2e-3),
        ("xgboost", XGBClassifier(n_estimators=10), {}, 1e-5),
        ("decision_tree", DecisionTreeClassifier(max_depth=2), {"max_depth": 2}, 1e-12),
        (
            "gaussian_process",
            GaussianProcessClassifier(4 * RBF(0.7), optimizer=None),
            {"length_scale": 0.7, "amplitude": 2},
            0.01,
        ),
    ],
)
def test_members_match_the_usual_estimator(toy, name, usual, options, tolerance):
    assert np.abs(difference(toy, name, usual, **options)).max() < tolerance


@pytest.mark.parametrize(
    ("name", "usual"),
    [
        ("svm", CalibratedClassifierCV(SVC(gamma=2), ensemble=False)),
        ("random_forest", RandomForestClassifier(10)),
    ],
)
def test_members_with_their_own_randomness_match_on_average(name, usual):
    assert np.abs(difference(TOYS[0], name, usual, 64).mean(axis=0)).mean() < 0.015


def test_platt_scaling_is_not_fooled_by_copies_of_a_row():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 2)), rng.integers(2, size=200)
    memoriser = Ensemble("svm", 8, options={"gamma": 500, "C": 100}, random_state=0).fit(X, y)
    assert np.median(np.abs(memoriser.member_proba(X) - 0.5)) < 0.25


@pytest.mark.parametrize("toy", TOYS, ids=repr)
def test_gaussian_process_returns_to_even_odds_far_away(toy):
    ensemble = Ensemble("gaussian_process", 3, random_state=0).fit(*toy.sample(200, 0))
    assert ensemble.member_proba([[60, 60]]) == pytest.approx(1 / toy.n_classes)


def test_gaussian_process_nears_the_truth_on_ten_thousand_rows():
    toy = Toy("circular")
    ensemble = Ensemble("gaussian_process", 2, random_state=0).fit(*toy.sample(10_000, 0))
    points, _ = toy.sample(1000, 1)
    assert np.abs(ensemble.predict_proba(points) - toy.posterior(points)).mean() < 0.015


@pytest.mark.parametrize("name", PROBLEMS)
def test_networks_average_within_two_and_a_half_points_of_the_best(name):
    toy = Toy(name)
    points, _ = toy.sample(4000, random_state=1)
    q = toy.posterior(points)
    members = Ensemble(n_members=16, random_state=0).fit(*toy.sample(500, 0)).member_proba(points)
    assert q[np.arange(len(q)), members.argmax(axis=2)].mean() > q.max(axis=1).mean() - 0.025


def test_the_network_ignores_units():
    X, y = TOYS[0].sample(200, 0)
    plain = NeuralNet(random_state=0).fit(X, y).predict_proba(X)
    far = X * [1e6, 1e-3] + [1e12, 5]
    assert NeuralNet(random_state=0).fit(far, y).predict_proba(far) == pytest.approx(
        plain, abs=0.02
    )


def test_backward_matches_autograd():
    architecture, rng = Architecture((3, 5, 4, 3)), np.random.default_rng(0)
    parameters = torch.tensor(np.array([architecture.initial(rng) for _ in range(2)]))
    inputs = torch.tensor(rng.normal(size=(2, 3, 6)), dtype=torch.float32)
    labels = torch.tensor(rng.integers(3, size=(2, 6)))
    layers = architecture.layers(parameters)
    activations = forward(layers, inputs)
    gradient = cross_entropy_gradient(activations[-1], torch.eye(3)[labels].mT)
    tracked = parameters.clone().requires_grad_()
    logits = forward(architecture.layers(tracked), inputs)[-1]
    torch.nn.functional.cross_entropy(logits, labels, reduction="sum").backward()
    assert torch.allclose(backward(layers, activations, gradient), tracked.grad, atol=1e-5)


@pytest.mark.parametrize(
    ("make", "usual"),
    [
        (OPTIMIZERS["adam"], torch.optim.Adam),
        (OPTIMIZERS["sgd"], torch.optim.SGD),
        (partial(Adam, decay=0.3), partial(torch.optim.AdamW, weight_decay=0.3)),
    ],
    ids=["adam", "sgd", "adamw"],
)
def test_optimizers_match_torch(make, usual):
    ours, theirs = torch.ones(2, 5), torch.ones(2, 5)
    each, reference = make(ours), usual([theirs], lr=0.1)
    for gradient in torch.randn(4, 2, 5, generator=torch.Generator().manual_seed(0)):
        theirs.grad = gradient.clone()
        reference.step()
        each.step(gradient, 0.1)
    assert torch.allclose(ours, theirs, atol=1e-6)


def test_newton_matches_scikit_learn():
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(80, 4)), rng.integers(4, size=(3, 80)).astype(float)
    y = (X[:, 0] + rng.normal(size=80) > 0).astype(float)
    for found, each in zip(logistic_newton(X, y, weights, 0.5).coefficients, weights, strict=True):
        usual = LogisticRegression(C=2, fit_intercept=False, tol=1e-10).fit(X, y, each)
        assert found == pytest.approx(usual.coef_[0], abs=1e-4)


def test_weight_decay_tempers_networks_on_a_small_sample():
    toy = Toy("circular")
    points, labels = toy.sample(2000, 1)

    def loss(decay):
        ensemble = Ensemble(n_members=16, options={"weight_decay": decay}, random_state=0)
        return log_loss(labels, ensemble.fit(*toy.sample(50, 0)).predict_proba(points))

    assert loss("auto") == loss(10 * 2 / 50) < loss(0)


def test_the_sigmoid_averaged_over_a_gaussian_matches_quadrature():
    rng = np.random.default_rng(0)
    mean, deviation = rng.normal(0, 5, 200), rng.uniform(0, 16, 200)
    z = np.linspace(-8, 8, 20_001)
    exact = expit(mean[:, None] + deviation[:, None] * z) @ softmax(-(z**2) / 2)
    assert expit(averaged_log_odds(mean, deviation**2)) == pytest.approx(exact, abs=1e-4)


@pytest.mark.parametrize("n_rows", [300, 20_000])
def test_small_and_large_trees_match_scikit_learn(n_rows):
    X, y = Toy("ring_blobs", n_classes=3).sample(n_rows, 0)
    ours = Ensemble("decision_tree", 1, sampling="seed", options={"max_depth": 3}).fit(X, y)
    theirs = DecisionTreeClassifier(max_depth=3).fit(X, y)
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X))
