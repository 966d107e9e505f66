import numpy as np
import pytest
from sklearn.gaussian_process.kernels import Matern
from sklearn.kernel_ridge import KernelRidge as Exact
from sklearn.svm import SVC

from ppu_core.models.stacked import kernel_ridge
from ppu_core.models.stacked.kernel_ridge import KernelRidge


def waves(n_rows, seed, width=12):
    """The label follows one slanted direction, and the other columns are noise."""
    X = np.random.default_rng(seed).normal(size=(n_rows, width)).astype(np.float32)
    return X, (np.sin(X[:, :4].sum(axis=1)) > 0).astype(int)


def test_with_every_row_a_centre_the_fit_and_its_left_out_rows_are_scikit_learns():
    X, y = waves(40, 0, width=4)
    targets = np.eye(2, dtype=np.float32)[y] - 0.5
    kernel = kernel_ridge._matern(X, X)
    assert kernel == pytest.approx(Matern(np.sqrt(3), nu=1.5)(X), abs=1e-5)
    weights, left_out = kernel_ridge._ridge_fit(kernel, targets)
    exact = Exact(alpha=kernel_ridge._RIDGE, kernel="precomputed")
    assert kernel @ weights == pytest.approx(exact.fit(kernel, targets).predict(kernel), abs=0.02)
    for row in range(5):
        exact.fit(np.delete(np.delete(kernel, row, 0), row, 1), np.delete(targets, row, 0))
        expected = exact.predict(np.delete(kernel[row], row)[None])[0]
        assert left_out[row] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_the_learned_distance_halves_the_errors_of_a_fixed_one(seed):
    (X, y), (points, labels) = waves(700, seed), waves(1000, 99)
    wrong = KernelRidge.fit(X, y, 2, 512).by_class(points).argmax(axis=0) != labels
    assert wrong.mean() < (1 - SVC(C=10).fit(X, y).score(points, labels)) / 2


def test_a_rare_class_is_likeliest_where_it_lives_and_not_where_the_others_meet():
    X, _ = waves(1500, 0, width=3)
    X[:8] = 0.2 * X[:8] + [1.2, 1, 0]
    y = np.where(np.arange(1500) < 8, 2, X[:, 0] > 0)
    points = np.array([[1.2, 1, 0], [0, -1, 0]], np.float32)
    home, boundary = KernelRidge.fit(X, y, 3, 256).by_class(points)[2]
    assert home > 5 * boundary


def test_a_rows_probabilities_depend_on_the_other_rows_only_by_rounding():
    model, (points, _) = KernelRidge.fit(*waves(300, 0), 2, 128), waves(600, 1)
    parts = [model.by_class(part) for part in np.split(points, [1, 8, 301])]
    assert np.hstack(parts) == pytest.approx(model.by_class(points), abs=1e-4)


@pytest.mark.parametrize(
    ("X", "y"),
    [
        (np.zeros((30, 3)), np.arange(30) % 2),
        (np.ones((1, 1)), np.array([1])),
        (np.eye(20, 300), np.zeros(20, int)),
        (np.arange(4000)[:, None] % 2, np.arange(4000) % 3),
        (np.eye(4000, 1) * 4, np.arange(4000) % 3),
    ],
    ids=["constant", "one row", "one class", "two values", "one outlier"],
)
def test_degenerate_rows_give_probabilities(X, y):
    X = X.astype(np.float32)
    proba = KernelRidge.fit(X, y, 3, 512).by_class(np.vstack([X, X + 4]))
    assert proba.sum(axis=0) == pytest.approx(1, abs=1e-5)
