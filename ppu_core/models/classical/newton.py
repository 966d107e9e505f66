"""Ridge logistic regressions, binary and multinomial, solved by Newton's method."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_softmax

from ppu_core.base.arrays import Floats
from ppu_core.base.progress import chunks

_MAX_STEPS, _MAX_HALVINGS = 50, 30
_TOLERANCE_NATS = 1e-4  # A fit has converged when a step promises to gain less than this.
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
        cross_entropy = np.log1p(np.exp(-np.abs(logits))) + logits.clip(0) - targets * logits
        return (weights * cross_entropy).sum(axis=1) + (ridges * coefficients**2).sum(axis=1) / 2

    coefficients = np.zeros((n_fits, width)) + (0 if start is None else start)
    loss, hessian = loss_at(coefficients), np.empty((n_fits, width, width))
    active = np.arange(n_fits)
    for _ in range(_MAX_STEPS):
        p = expit(coefficients[active] @ features.T + offset)
        gradient = (weights[active] * (p - targets[active])) @ features
        gradient += ridges[active] * coefficients[active]
        hessian[active] = _gram(features, weights[active] * p * (1 - p))
        hessian[active] += ridges[active, :, None] * np.eye(width)
        step = np.zeros_like(coefficients)
        step[active] = np.linalg.solve(hessian[active], gradient[:, :, None])[:, :, 0]
        active = active[(gradient * step[active]).sum(axis=1) > _TOLERANCE_NATS]
        for _ in range(_MAX_HALVINGS):
            trial = loss_at(coefficients - step)
            overshot = trial > loss + _TOLERANCE_NATS
            if not overshot.any():
                break
            step[overshot] /= 2
        coefficients, loss = coefficients - step, trial
        if not len(active):
            break
    return Optimum(coefficients, hessian, loss)


def softmax_newton(
    features: Floats, targets: Floats, weights: Floats, ridge: Floats, prior: Floats
) -> Floats:
    """Minimise Σ weight · cross-entropy + Σ ridge · (parameter − prior)² / 2.

    A class's logit is its `features`, (rows, classes, width), times coefficients that all classes
    share, plus its intercept. `targets` is (rows, classes). The result, `ridge` and `prior` list
    the coefficients and then the intercepts.
    """
    width = features.shape[2]

    def evaluate(parameters: Floats) -> tuple[Floats, float]:
        log_proba = log_softmax(features @ parameters[:width] + parameters[width:], axis=1)
        penalty = ridge @ (parameters - prior) ** 2 / 2
        return np.exp(log_proba), penalty - weights @ (targets * log_proba).sum(axis=1)

    parameters = prior
    proba, loss = evaluate(parameters)
    for _ in range(_MAX_STEPS):
        gradient, hessian = _softmax_derivatives(features, targets, weights, proba)
        gradient += ridge * (parameters - prior)
        step = np.linalg.solve(hessian + np.diag(ridge), gradient)
        if gradient @ step <= _TOLERANCE_NATS:
            return parameters - step
        for _ in range(_MAX_HALVINGS):
            proba, trial = evaluate(parameters - step)
            if trial <= loss:
                break
            step /= 2
        parameters, loss = parameters - step, trial
    return parameters


def _softmax_derivatives(
    features: Floats, targets: Floats, weights: Floats, proba: Floats
) -> tuple[Floats, Floats]:
    """The gradient and Hessian of the weighted cross-entropy, in `softmax_newton`'s layout."""
    residual, mass = weights[:, None] * (proba - targets), weights[:, None] * proba
    centred = features - proba[:, None] @ features
    weighted = mass[:, :, None] * centred
    gradient = np.concatenate([np.tensordot(residual, centred, 2), residual.sum(axis=0)])
    shared, mixed = np.tensordot(weighted, centred, ([0, 1], [0, 1])), weighted.sum(axis=0)
    intercepts = np.diag(mass.sum(axis=0)) - mass.T @ proba
    return gradient, np.block([[shared, mixed.T], [mixed, intercepts]])


def _gram(features: Floats, weights: Floats) -> Floats:
    """featuresᵀ · diag(weights) · features, per row of weights."""
    grams = np.empty((len(weights), features.shape[1], features.shape[1]))
    for part in chunks(len(weights), _CACHED_NUMBERS // features.size):
        scaled = features * np.sqrt(weights[part, :, None])
        grams[part] = scaled.transpose(0, 2, 1) @ scaled
    return grams
