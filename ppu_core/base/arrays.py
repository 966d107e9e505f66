"""Array types, and the checks and scaling that several layers share."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ppu_core.base.errors import InputError

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def as_floats(values: ArrayLike, name: str) -> Floats:
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a rectangular array of numbers ({error}).") from None


def as_points(points: ArrayLike, n_features: int | None = None, name: str = "points") -> Floats:
    """A finite (points, features) array."""
    array = as_floats(points, name)
    if array.ndim != 2 or n_features not in (None, array.shape[1]):
        raise InputError(
            f"{name} must have shape (rows, {n_features or 'features'}), not {array.shape}."
        )
    if not np.isfinite(array).all():
        raise InputError(f"{name} holds NaN or infinity. Fill or drop those rows.")
    return array


@dataclass(frozen=True, eq=False)
class Scaling:
    """Standardisation. A constant feature is centred but keeps its units."""

    mean: Floats
    scale: Floats

    @classmethod
    def of(cls, X: Floats) -> "Scaling":
        return cls(X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1.0))

    def __call__(self, X: Floats) -> Floats:
        return X if self is UNSCALED else (X - self.mean) / self.scale


UNSCALED = Scaling(np.zeros(1, np.float32), np.ones(1, np.float32))
