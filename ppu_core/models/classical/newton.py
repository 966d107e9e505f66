"""Many ridge logistic regressions on the same features, solved together by Newton's method."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ppu_core.base.arrays import Floats
from ppu_core.base.progress import chunks

_MAX_STEPS, _MAX_HALVINGS, _SETTLED_NATS = 50, 30, 1e-4
_CACHED_NUMBERS = 2**20


@dataclass(frozen=True)
class Optimum:
    """Per fit: the coefficients, and the Hessian and value of the loss there."""

    coefficients: Floats
    hessian: Floats
    loss: Floats


def logistic_newton(
    features: Floats,
    targets: Floats,
    weights: Floats,
    ridge: float | Floats,
    start: Floats | None = None,
    offset: float | Floats = 0.0,
) -> Optimum:
    """Minimise Σ weight · cross-entropy + ridge · ‖coefficients‖² / 2, for each fit.

    `features` is (rows, width); `targets` and `weights` broadcast to (fits, rows), and `ridge`
    to (fits, 1). `offset` is added to each row's logit.
    """
    targets, weights, _ = np.broadcast_arrays(np.atleast_2d(targets), weights, ridge)
    n_fits, width = len(targets), features.shape[1]
    ridges = np.broadcast_to(ridge, (n_fits, 1))

    def loss_at(coefficients: Floats) -> Floats:
        logits = coefficients @ features.T + offset
        misfit = np.log1p(np.exp(-np.abs(logits))) + logits.clip(0) - targets * logits
        return (weights * misfit).sum(axis=1) + (ridges * coefficients**2).sum(axis=1) / 2

    coefficients = np.zeros((n_fits, width)) + (0 if start is None else start)
    loss, hessian = loss_at(coefficients), np.empty((n_fits, width, width))
    moving = np.arange(n_fits)
    for _ in range(_MAX_STEPS):
        p = expit(coefficients[moving] @ features.T + offset)
        gradient = (weights[moving] * (p - targets[moving])) @ features
        gradient += ridges[moving] * coefficients[moving]
        hessian[moving] = _gram(features, weights[moving] * p * (1 - p))
        hessian[moving] += ridges[moving, :, None] * np.eye(width)
        step = np.zeros_like(coefficients)
        step[moving] = np.linalg.solve(hessian[moving], gradient[:, :, None])[:, :, 0]
        moving = moving[(gradient * step[moving]).sum(axis=1) > _SETTLED_NATS]
        for _ in range(_MAX_HALVINGS):
            trial = loss_at(coefficients - step)
            overshot = trial > loss + _SETTLED_NATS
            if not overshot.any():
                break
            step[overshot] /= 2
        coefficients, loss = coefficients - step, trial
        if not len(moving):
            break
    return Optimum(coefficients, hessian, loss)


def _gram(features: Floats, weights: Floats) -> Floats:
    """featuresᵀ · diag(weights) · features, per row of weights."""
    grams = np.empty((len(weights), features.shape[1], features.shape[1]))
    for part in chunks(len(weights), _CACHED_NUMBERS // features.size):
        scaled = features * np.sqrt(weights[part, :, None])
        grams[part] = scaled.transpose(0, 2, 1) @ scaled
    return grams
