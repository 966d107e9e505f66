"""The reference model that stands in for the truth, and its Gaussian mixtures."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from ppu_core import Toy
from ppu_core.models.classical.mixtures import ClassMixtures
from ppu_core.models.reference import ReferenceModel


def test_with_one_component_the_mixtures_are_quadratic_discriminant_analysis(monkeypatch):
    monkeypatch.setattr("ppu_core.models.classical.mixtures._COMPONENTS", (1,))
    X, y = Toy("moons").sample(900, 0)
    kept = (y == 0) | (np.arange(900) % 3 == 0)
    ours = ClassMixtures.fit(X[kept], y[kept], 0).proba(X)[0]
    theirs = QuadraticDiscriminantAnalysis().fit(X[kept], y[kept]).predict_proba(X)
    assert_allclose(ours, theirs, atol=0.01)


def test_the_mixtures_recover_a_truth_that_is_a_mixture():
    toy = Toy("ring_blobs", n_classes=3)
    X, y = toy.sample(600, 0)
    assert np.abs(ClassMixtures.fit(X, y, 0).proba(X)[0] - toy.posterior(X)).mean() < 0.01


def test_a_class_whose_rows_are_all_the_same_is_fitted():
    X, y = np.repeat([[0.0, 0], [1, 1]], 30, axis=0), np.repeat([0, 1], 30)
    assert_allclose(ClassMixtures.fit(X, y, 0).proba(X[[0, -1]])[0], np.eye(2), atol=1e-9)


def has_mixtures(X, y):
    families = ReferenceModel.fit(X, y, 2, 0).families
    return any(isinstance(family, ClassMixtures) for family in families)


def test_the_mixtures_join_only_where_they_predict_well():
    assert has_mixtures(*Toy("blobs").sample(300, 0))
    skewed = np.random.default_rng(0).lognormal(sigma=1.2, size=(300, 4))
    assert not has_mixtures(skewed, (skewed[:, 0] > skewed[:, 1]).astype(int))


@pytest.mark.parametrize("n_rare", [0, 1, 9])
def test_a_rare_or_absent_class_has_its_column(n_rare):
    X, y = Toy("blobs").sample(80, 0)
    y = 2 * y
    y[:n_rare] = 1
    for proba in ReferenceModel.fit(X, y, 3, 0).family_proba(X):
        assert_allclose(proba.sum(axis=2), 1)
        assert proba.mean(axis=(0, 1)).argmin() == 1


def test_a_long_table_that_is_sorted_by_class_is_sampled_throughout(monkeypatch):
    monkeypatch.setattr("ppu_core.models.reference.MAX_ROWS", 100)
    X, y = Toy("blobs", 3).sample(1000, 0)
    order = np.argsort(y)
    for proba in ReferenceModel.fit(X[order], y[order], 2, 0).family_proba(X):
        assert np.mean(proba.mean(axis=0).argmax(axis=1) == y) > 0.95
