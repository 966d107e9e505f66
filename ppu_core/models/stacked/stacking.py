"""Weighing several opinions into one calibrated probability."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from ppu_core.base.arrays import Floats, Ints

_DOUBT = 0.01  # Spread over the classes, so that no part's zero has the last word.
_PULL_TO_EQUAL = 10.0


@dataclass(frozen=True)
class Pool:
    """A weighted sum of the parts' log probabilities and of the log class shares.

    The weights need not sum to one, which sharpens or flattens the result as the labels demand.
    """

    weights: Floats
    offset: Floats

    @classmethod
    def fit(cls, opinions: Floats, y: Ints) -> "Pool":
        """From held-out `opinions`, (parts, classes, rows), by log loss."""
        n_parts, n_classes, _ = opinions.shape
        log_shares = np.log((np.bincount(y, minlength=n_classes) + 1) / (len(y) + n_classes))
        base = np.broadcast_to(log_shares[:, None].astype(np.float32), opinions.shape[1:])
        # Measured from the class shares, which is what remains when no part knows anything.
        lifts = (_logs(opinions) - base).reshape(n_parts, -1)
        wanted, equal = y == np.arange(n_classes)[:, None], np.full(n_parts, 1 / n_parts)

        def loss(weights: Floats) -> tuple[float, Floats]:
            logits = (weights.astype(np.float32) @ lifts).reshape(base.shape) + base
            log_proba, away = log_softmax(logits, axis=0), weights - equal
            value = _PULL_TO_EQUAL * away @ away / 2 - log_proba[wanted].sum(dtype=np.float64)
            return value, lifts @ (np.exp(log_proba) - wanted).ravel() + _PULL_TO_EQUAL * away

        weights = minimize(loss, equal, jac=True, bounds=[(0, None)] * n_parts, tol=1e-6).x
        return cls(weights, (1 - weights.sum()) * log_shares)

    def __call__(self, opinions: Floats) -> Floats:
        """From (parts, ..., classes, rows) to (..., classes, rows)."""
        logits = np.tensordot(self.weights.astype(np.float32), _logs(opinions), axes=1)
        return softmax(logits + self.offset[:, None], axis=-2)


def _logs(opinions: Floats) -> Floats:
    return np.log(opinions + np.float32(_DOUBT / opinions.shape[-2]))
