"""Checking members' probabilities, and the one floor under their logarithms."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ppu_core.base.arrays import Floats, as_floats
from ppu_core.base.errors import InputError
from ppu_core.base.progress import chunks

FLOOR = float(np.exp(-16))  # A probability of zero then costs 16 nats.
TINY = 1e-300  # Stands in for zero in a divisor or under a logarithm.
TIE = 1e-12  # Sums of the same numbers can differ by this much.
ROUNDING = 1e-6  # How far outside 0 to 1 a computed probability may lie.

_SUM_TOLERANCE = 1e-3  # Lets through probabilities that were stored in half precision.
_NUMBERS_PER_CHUNK = 2**17


def floored(proba: Floats) -> Floats:
    """Probabilities raised to `FLOOR` and renormalised, so that their logarithms are finite."""
    raised = np.maximum(proba, FLOOR)
    raised /= raised.sum(axis=-1, keepdims=True)
    return raised


def zero_if_negligible(scores: Floats) -> Floats:
    """Scores that cannot be negative, with rounding error set to zero so that it ranks nothing."""
    return np.where(scores > TIE, scores, 0.0)


def as_members(proba: ArrayLike) -> np.ndarray:
    """An array of the right shape. Its values are checked chunk by chunk, in `per_point`."""
    numeric = isinstance(proba, np.ndarray) and proba.dtype.kind in "fiub"
    array = np.asarray(proba) if numeric else as_floats(proba, "proba")
    if array.ndim != 3 or array.shape[0] < 1 or array.shape[2] < 2:
        raise InputError(
            "proba must have shape (members, points, classes), with at least one member and two "
            f"classes, not {array.shape}."
        )
    return array


def checked(proba: np.ndarray, name: str = "proba") -> Floats:
    """A float64 copy whose last axis sums to one, with the points contiguous in memory."""
    values = np.array(proba.swapaxes(-1, -2), dtype=np.float64, order="C").swapaxes(-1, -2)
    if not values.size:
        return values
    lowest, highest = values.min(), values.max()
    if not np.isfinite([lowest, highest]).all():
        raise InputError(f"{name} holds NaN or infinity. Give finite probabilities.")
    if lowest < -ROUNDING or highest > 1 + ROUNDING:
        raise InputError(
            f"{name} runs from {lowest:.3g} to {highest:.3g}, outside 0 to 1. "
            "If these are logits, apply a softmax first."
        )
    if lowest < 0:
        np.maximum(values, 0, out=values)
    sums = values.sum(axis=-1, keepdims=True)
    worst = max(sums.min(), sums.max(), key=lambda total: abs(total - 1))
    if abs(worst - 1) > _SUM_TOLERANCE:
        raise InputError(
            f"The rows of {name} must sum to one over the last axis, but one sums to {worst:.4g}. "
            "Put the classes last, or normalise."
        )
    values /= sums
    return values


def per_point(formula: Callable[[Floats], Floats], proba: ArrayLike, cost: int = 1) -> Floats:
    """`formula` on checked chunks of points, joined along its result's last axis.

    `cost` is how many times its input's size the formula holds in memory.
    """
    members = as_members(proba)
    n_members, n_points, n_classes = members.shape
    parts = list(chunks(n_points, _NUMBERS_PER_CHUNK // (n_members * n_classes * cost)))
    results = [formula(checked(members[:, part])) for part in parts or [slice(0)]]
    return np.concatenate(results, axis=-1)
