"""Stacking: several base models' probabilities, weighted into one calibrated probability."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from ppu_core.base.arrays import Bools, Floats, Ints

SMOOTHING = 0.01  # Spread over the classes, so that one base model's zero cannot veto the rest.
RIDGE = 10.0  # Pulls the weights toward being equal.
_NEGLIGIBLE = 0.3  # Of the mean weight. A base model with less is not worth running.


@dataclass(frozen=True)
class Stacker:
    """A softmax of the base models' weighted log probabilities and the log class shares.

    The weights need not sum to one, which sharpens or flattens the result as the labels demand.
    """

    weights: Floats
    offset: Floats

    @classmethod
    def fit(cls, base_proba: Floats, y: Ints) -> "Stacker":
        """Minimise the log loss of held-out `base_proba`, (base models, rows, classes)."""
        n_models, n_rows, n_classes = base_proba.shape
        log_shares = np.log((np.bincount(y, minlength=n_classes) + 1) / (n_rows + n_classes))
        prior = np.broadcast_to(log_shares[:, None].astype(np.float32), (n_classes, n_rows))
        # Measured from the class shares, which is what remains when no model knows anything.
        lifts = (_logs_by_class(base_proba) - prior).reshape(n_models, -1)
        one_hot, equal = y == np.arange(n_classes)[:, None], np.full(n_models, 1 / n_models)

        def loss(weights: Floats) -> tuple[float, Floats]:
            logits = (weights.astype(np.float32) @ lifts).reshape(prior.shape) + prior
            log_proba, away = log_softmax(logits, axis=0), weights - equal
            value = RIDGE * away @ away / 2 - log_proba[one_hot].sum(dtype=np.float64)
            return value, lifts @ (np.exp(log_proba) - one_hot).ravel() + RIDGE * away

        def best(start: Floats, allowed: Bools) -> Floats:
            bounds = [(0, None if is_allowed else 0) for is_allowed in allowed]
            return minimize(loss, start * allowed, jac=True, bounds=bounds, tol=1e-6).x

        weights = best(equal, np.ones(n_models, bool))
        counts = weights >= _NEGLIGIBLE * weights.mean()
        if weights[~counts].any():
            weights = best(weights, counts)
        return cls(weights, (1 - weights.sum()) * log_shares)

    @property
    def used(self) -> Bools:
        """The base models that have any weight. The others need not be run."""
        return self.weights > 0

    def proba(self, base_proba: Floats) -> Floats:
        """From (base models, ..., rows, classes) to (..., rows, classes)."""
        logits = np.tensordot(self.weights.astype(np.float32), _logs_by_class(base_proba), axes=1)
        return softmax(logits + self.offset[:, None], axis=-2).mT


def _logs_by_class(proba: Floats) -> Floats:
    """With the rows last, where sums over a few classes vectorise."""
    return np.log(proba.mT + np.float32(SMOOTHING / proba.shape[-1]))
