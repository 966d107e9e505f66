"""Kernel ridge regression on the labels, under a distance that is learned from them.

It suits smooth boundaries, which trees follow in steps. The distance is stretched along the
directions in which an earlier fit changes most, as in a recursive feature machine.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, cholesky, lapack
from scipy.special import log_expit, logit, softmax

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.progress import chunks
from ppu_core.models.classical.newton import logistic_newton

_ROWS_PER_CENTRE = 8
_USUAL_DISTANCE = 1.4  # Between two rows, in the kernel's length scales.
_RIDGE, _JITTER = 0.03, 1e-3
_METRIC_ROUNDS, _METRIC_RIDGE, _METRIC_ROWS_PER_CENTRE, _SLOPE_ROWS = 2, 0.1, 1.5, 256
_MAX_COLUMNS, _MAX_DIRECTIONS = 128, 32
_PLATT_RIDGE, _INTERCEPT = 0.1, 2.0
_POINTS_PER_BLOCK = 256


@dataclass(frozen=True)
class KernelRidge:
    """Each class's log odds: `intercepts`, plus `weights` times a Matérn kernel to the `centres`.

    `projection` is (features, directions), `centres` (centres, directions) and `weights` (centres,
    classes). The centres are training rows, less `mean` and projected.
    """

    mean: Floats
    projection: Floats
    centres: Floats
    weights: Floats
    intercepts: Floats

    @classmethod
    def fit(cls, X: Floats, y: Ints, n_classes: int, n_centres: int) -> "KernelRidge":
        """`X` is float32 and in random order, since its first rows become the centres."""
        X, y = X[: _ROWS_PER_CENTRE * n_centres], y[: _ROWS_PER_CENTRE * n_centres]
        one_hot = np.eye(n_classes, dtype=np.float32)[y]
        mean, shares = X.mean(axis=0), one_hot.mean(axis=0)
        X, targets = X - mean, one_hot - shares
        projection = _learn_projection(X, targets, int(_METRIC_ROWS_PER_CENTRE * n_centres))
        points = X @ projection
        centres = points[:n_centres].copy()
        weights, left_out = _ridge_fit(_matern(points, centres), targets)
        slopes, intercepts = np.transpose(list(map(_platt, left_out.T, one_hot.T)))
        return cls(mean, projection, centres, slopes * weights, intercepts)

    def by_class(self, X: Floats) -> Floats:
        """Probabilities, (classes, rows)."""
        logits = np.empty((len(self.intercepts), len(X)), np.float32)
        # Always a whole block: a product's rounding depends on its shape, and these cancel a lot.
        block = np.zeros((_POINTS_PER_BLOCK, X.shape[1]), np.float32)
        for part in chunks(len(X), _POINTS_PER_BLOCK):
            count = len(X[part])
            np.subtract(X[part], self.mean, out=block[:count])
            kernel = _matern(block @ self.projection, self.centres)
            logits[:, part] = (kernel @ self.weights)[:count].T
        return softmax(log_expit(logits + self.intercepts[:, None]), axis=0)


def _distances(A: Floats, B: Floats) -> Floats:
    """As one product: `cdist` works in float64, a pair at a time."""
    left = np.column_stack([A, np.vecdot(A, A), np.ones(len(A), A.dtype)])
    right = np.column_stack([-2 * B, np.ones(len(B), B.dtype), np.vecdot(B, B)])
    squares = left @ right.T
    return np.sqrt(np.abs(squares, out=squares), out=squares)


def _matern(A: Floats, B: Floats) -> Floats:
    """(1 + d) exp(−d), of the distances d."""
    distances = _distances(A, B)
    decay = np.negative(distances)
    distances += 1
    distances *= np.exp(decay, out=decay)
    return distances


def _factor(gram: Floats, ridge: float) -> Floats:
    """The lower Cholesky factor of `gram` with a ridge."""
    ridged = gram.copy()
    ridged.flat[:: len(gram) + 1] += ridge
    return cholesky(ridged.T, lower=True, overwrite_a=True, check_finite=False)


def _learn_projection(X: Floats, targets: Floats, rows_per_round: int) -> Floats:
    """The root of the mean outer product of a fit's gradients, refined in rounds."""
    projection = None
    for start in rows_per_round * np.arange(_METRIC_ROUNDS):
        rows = (start + np.arange(min(rows_per_round, len(X)))) % len(X)
        points = X[rows] if projection is None else X[rows] @ projection
        slopes = _slopes(points * _scale(points), targets[rows])
        projection = _main_directions(slopes if projection is None else slopes @ projection.T)
    assert projection is not None
    return projection * _scale(X @ projection)


def _scale(points: Floats) -> float:
    usual = float(np.sqrt(2 * points.var(axis=0).sum()))
    return _USUAL_DISTANCE / usual if usual > 1e-6 else 0.0


def _slopes(points: Floats, targets: Floats) -> Floats:
    """The gradients of an exact fit, one for each class at each of the first few points."""
    factor = _factor(_matern(points, points), _METRIC_RIDGE)
    weights = cho_solve((factor, True), targets, check_finite=False)
    at = points[:_SLOPE_ROWS]
    pulls = np.exp(-_distances(at, points))
    # The classes' fits sum to zero, so the second of two adds nothing.
    tasks = weights.T[:1] if weights.shape[1] == 2 else weights.T
    return np.vstack([pulls @ (w[:, None] * points) - (pulls @ w)[:, None] * at for w in tasks])


def _main_directions(slopes: Floats) -> Floats:
    columns = np.argsort(-np.vecdot(slopes.T, slopes.T), kind="stable")[:_MAX_COLUMNS]
    steepest = slopes[:, columns].astype(np.float64)
    outer = steepest.T @ steepest
    # Halfway to the columns' own axes, which few rows estimate better than a rotation.
    values, vectors = np.linalg.eigh(outer + np.diag(outer.diagonal()))
    lengths = np.sqrt(values.clip(0) / (values[-1] or 1))
    projection = np.zeros((slopes.shape[1], min(len(columns), _MAX_DIRECTIONS)), np.float32)
    projection[columns] = (vectors * lengths)[:, -_MAX_DIRECTIONS:]
    return projection


def _ridge_fit(kernel: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """The centres' weights, and each row's fit had it been left out. The centres come first."""
    whitening = _inverse_factor(kernel[: kernel.shape[1]], _JITTER)
    features = kernel @ whitening.T  # Nyström's.
    inverse = _inverse_factor(features.T @ features, _RIDGE)
    basis = features @ inverse.T
    loadings = basis.T @ targets
    leverage = np.vecdot(basis, basis).clip(max=0.999)
    left_out = targets - (targets - basis @ loadings) / (1 - leverage[:, None])
    return whitening.T @ (inverse.T @ loadings), left_out


def _inverse_factor(gram: Floats, ridge: float) -> Floats:
    return lapack.strtri(_factor(gram, ridge), lower=True, overwrite_c=True)[0]


def _platt(scores: Floats, is_member: Floats) -> Floats:
    """The slope and the intercept that turn one class's scores into its log odds.

    Each class gets its own, since a rare one's scores are all tiny.
    """
    spread, prior = float(scores.std()) or 1.0, logit((is_member.sum() + 0.5) / (len(scores) + 1))
    features = np.column_stack([scores / spread, np.full(len(scores), _INTERCEPT)])
    found = logistic_newton(features, is_member, np.ones(1), _PLATT_RIDGE, offset=prior)
    slope, intercept = found.coefficients[0]
    return np.array([max(slope, 0) / spread, prior + _INTERCEPT * intercept], np.float32)
