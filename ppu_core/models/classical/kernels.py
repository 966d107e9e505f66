"""The RBF kernel, and the binary tasks into which a kernel classifier splits its classes."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit, log_expit, softmax

from ppu_core.base.arrays import Bools, Floats, Ints

_NEGLIGIBLE_EXPONENT = -60.0


def rbf(A: Floats, B: Floats, gamma: float) -> Floats:
    """exp(−gamma ‖a − b‖²), as (len(A), len(B))."""
    exponent = cdist(A, B, "sqeuclidean")
    exponent *= -gamma
    # Denormal numbers would slow every product that follows.
    return np.exp(np.maximum(exponent, _NEGLIGIBLE_EXPONENT, out=exponent), out=exponent)


def one_against_rest(y: Ints, n_classes: int) -> Bools:
    """The binary tasks, (tasks, rows): one for two classes, else one per class."""
    return y == (np.arange(n_classes) if n_classes > 2 else np.array([1]))[:, None]


def proba_from_tasks(log_odds: Floats) -> Floats:
    """From (members, tasks, points) to (members, points, classes)."""
    if log_odds.shape[1] > 1:
        return softmax(log_expit(log_odds), axis=1).transpose(0, 2, 1)
    positive = expit(log_odds)
    return np.concatenate([1 - positive, positive], axis=1).transpose(0, 2, 1)
