"""Checking what a plug-in returns, before anything is drawn from it or kept."""

from typing import Any

import numpy as np

from ppu_core.base.arrays import Floats, as_floats
from ppu_core.base.errors import InputError
from ppu_core.measures.probabilities import checked


def as_result(result: Any, shape: tuple[int, ...], meaning: str) -> Floats:
    if result is None:
        raise InputError(f"It returned nothing. Return {meaning}.")
    values = as_floats(result, "Its result")
    if values.shape != shape:
        raise InputError(f"It returned the shape {values.shape}. Return {meaning}: {shape}.")
    if n_bad := np.count_nonzero(~np.isfinite(values)):
        raise InputError(f"It returned NaN or infinity in {n_bad:,} of {values.size:,} numbers.")
    return values


def as_proba(result: Any, n_points: int, n_classes: int) -> Floats:
    """(points, classes). With two classes, the second one's probability alone will do."""
    if n_classes == 2 and np.shape(result) == (n_points,):
        second = as_floats(result, "Its result")
        result = np.column_stack([1 - second, second])
    meaning = "a probability for each point and class"
    return checked(as_result(result, (n_points, n_classes), meaning), "Its result")
