"""Draws from a Gaussian process's posterior, against scikit-learn's Gaussian process."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logit
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF

import ppu_core as ppu

X, y = ppu.Toy("moons").sample(150, 0)
POINTS = np.random.default_rng(0).uniform(-3, 4, (200, 2))


def draws(length, amplitude, n_members=3000):
    options = {"length_scale": length, "amplitude": amplitude}
    return ppu.Ensemble(
        "gaussian_process", n_members, sampling="posterior", options=options, random_state=0
    )


def usual(length, amplitude):
    return GaussianProcessClassifier(amplitude**2 * RBF(length), optimizer=None)


@pytest.mark.parametrize(
    ("toy", "length", "amplitude"),
    [
        (ppu.Toy("moons"), 0.7, 4.0),
        (ppu.Toy("circular"), 0.3, 2.0),
        (ppu.Toy("ring_blobs", n_classes=3), 3.0, 2.0),
    ],
    ids=str,
)
def test_the_draws_mean_is_scikit_learns_prediction(toy, length, amplitude):
    rows, labels = toy.sample(150, 0)
    points = np.random.default_rng(0).uniform(*1.5 * np.array(toy.bounds()), (200, 2))
    ours = draws(length, amplitude).fit(rows, labels).predict_proba(points)
    gap = np.abs(ours - usual(length, amplitude).fit(rows, labels).predict_proba(points))
    # With more classes, each draw is normalised, whereas scikit-learn normalises the mean.
    assert gap.mean() < 0.01
    assert gap.max() < (0.03 if toy.n_classes == 2 else 0.06)


def test_the_latent_function_has_scikit_learns_mean_and_variance():
    pytest.importorskip("sklearn", minversion="1.7")
    latent = logit(draws(0.7, 2.0).fit(X, y).member_proba(POINTS)[:, :, 1])
    mean, variance = usual(0.7, 2.0).fit(X, y).latent_mean_and_variance(POINTS)
    assert_allclose(latent.mean(axis=0), mean, atol=0.15)
    assert_allclose(latent.std(axis=0), np.sqrt(variance), rtol=0.15)


def test_far_from_the_data_a_draw_is_as_smooth_as_the_kernel_says():
    steps = np.array([0, 0.1, 0.7, 1.4, 5])
    proba = draws(0.7, 2.0).fit(X, y).member_proba(np.column_stack([50 + steps, 0 * steps]))
    found = np.corrcoef(logit(proba[:, :, 1]).T)[0]
    assert_allclose(found, RBF(0.7)(steps[:, None])[0], atol=0.12)


def test_a_whole_weight_is_that_many_copies_of_a_row():
    copies = 1 + np.arange(len(y)) % 3
    ours = draws(0.7, 2.0).fit(X, y, copies).predict_proba(POINTS)
    theirs = usual(0.7, 2.0).fit(X.repeat(copies, axis=0), y.repeat(copies))
    assert_allclose(ours, theirs.predict_proba(POINTS), atol=0.03)


def test_far_from_the_data_the_uncertainty_is_epistemic_unlike_the_bootstraps():
    def split(sampling, points):
        ensemble = ppu.Ensemble("gaussian_process", 64, sampling=sampling, random_state=0)
        return ppu.second_order(ensemble.fit(X, y).member_proba(points))

    far = split("posterior", [[30, 30], [-40, 5]])
    assert (far.epistemic > far.aleatoric).all()
    assert far.epistemic.min() > 5 * split("posterior", X).epistemic.mean()
    assert split("bootstrap", [[30, 30]]).epistemic < 1e-6
