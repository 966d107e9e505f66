"""Logistic regression and naive Bayes: for all members, the logits are one matrix product."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from ppu_core.base.arrays import Floats, Ints, Scaling
from ppu_core.base.progress import Progress, chunks
from ppu_core.models.resamples import Resamples

_VARIANCE_SMOOTHING = 1e-9  # scikit-learn's.
_MAX_ITERATIONS = 300


@dataclass(frozen=True)
class Polynomials:
    """Logits from 1, the standardised features and, if `weights` has room, their squares.

    `weights` is (members, classes, terms).
    """

    scaling: Scaling
    weights: Floats

    def proba(self, points: Floats) -> Floats:
        z = self.scaling(points).T
        powers = [np.ones((1, len(points))), z]
        terms = np.vstack([*powers, z**2] if self.weights.shape[2] > len(z) + 1 else powers)
        return softmax(self.weights @ terms, axis=1).transpose(0, 2, 1)


def fit_naive_bayes(resamples: Resamples, progress: Progress) -> Polynomials:
    scaling = Scaling.of(resamples.X[: resamples.n_rows])
    Z, weights = scaling(resamples.X), []
    for part in chunks(resamples.n_members, 1, progress, "Training the members"):
        [rows] = resamples.rows[part]
        z, y = Z[rows], resamples.y[rows]
        in_class = (y == np.arange(resamples.n_classes)[:, None]).astype(np.float64)
        in_class *= 1 if resamples.weights is None else resamples.weights[rows]
        counts = in_class.sum(axis=1, keepdims=True)
        divisor = np.where(counts > 0, counts, 1)
        mean = in_class @ z / divisor
        widest = (z.var(axis=0) * scaling.scale**2).max() or 1.0
        variance = in_class @ (z - mean[y]) ** 2 / divisor
        variance += _VARIANCE_SMOOTHING * widest / scaling.scale**2
        constant = np.log(counts.clip(1e-300)) - 0.5 * np.sum(
            np.log(variance) + mean**2 / variance, axis=1, keepdims=True
        )
        weights.append(np.hstack([constant, mean / variance, -0.5 / variance]))
    return Polynomials(scaling, np.array(weights))


def fit_logistic(resamples: Resamples, progress: Progress, *, C: float) -> Polynomials:
    """scikit-learn's `LogisticRegression(C=C)`: the penalty is on weights in the raw units."""
    scaling = Scaling.of(resamples.X[: resamples.n_rows])
    Z, ridge = scaling(resamples.X), 1 / (C * scaling.scale**2)
    weights: list[Floats] = []
    for part in chunks(resamples.n_members, 1, progress, "Training the members"):
        rows, copies = resamples.weighted_rows(part.start)
        X, y, start = Z[rows], resamples.y[rows], weights[0] if weights else None
        weights.append(softmax_regression(X, y, resamples.n_classes, ridge, copies, start))
    return Polynomials(scaling, np.array(weights))


def softmax_regression(
    X: Floats,
    y: Ints,
    n_classes: int,
    ridge: float | Floats,
    copies: Floats | Ints | None = None,
    start: Floats | None = None,
    tolerance: float = 1e-5,
) -> Floats:
    """Weights (classes, 1 + features) that minimise Σ cross-entropy + Σ ridge · weight² / 2.

    A row counts `copies` times. The first column holds the intercepts. With two classes the
    penalty is on the log odds. This skips the estimator's checks, which outlast a small fit.
    """
    copies = np.ones(len(y), int) if copies is None else copies
    shares = (copies / copies.sum()).astype(X.dtype)
    terms = np.ones((1 + X.shape[1], len(y)), X.dtype)
    terms[1:] = X.T
    penalty = np.append(0, np.broadcast_to(ridge, X.shape[1])) / copies.sum()
    penalty *= 2 if n_classes == 2 else 1
    # In these units the loss curves about equally along each weight.
    unit = 1 / np.sqrt(0.1 * (terms**2 @ shares) + penalty)
    wanted = (y == np.arange(n_classes)[:, None]) * shares

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(n_classes, -1) * unit
        logits = weights.astype(X.dtype) @ terms
        logits -= logits.max(axis=0)
        odds = np.exp(logits)
        total = odds.sum(axis=0)
        misfit = shares * np.log(total) - np.einsum("cr,cr->r", wanted, logits)
        gradient = (odds * (shares / total) - wanted) @ terms.T + penalty * weights
        value = misfit.sum(dtype=np.float64) + np.sum(penalty * weights**2) / 2
        return value, (gradient * unit).ravel()

    first = np.zeros((n_classes, len(terms))) if start is None else start / unit
    options = {"maxiter": _MAX_ITERATIONS, "gtol": tolerance, "ftol": tolerance / 100}
    found = minimize(loss, first.ravel(), jac=True, method="L-BFGS-B", options=options)
    return found.x.reshape(n_classes, -1) * unit
