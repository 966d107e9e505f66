"""Array types, and the checks and scaling that several layers share."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ppu_core.base.columns import Names, column_order
from ppu_core.base.errors import InputError
from ppu_core.base.tensors import is_sparse, kind_of, without_tensors

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def check_dense(values: Any, name: str) -> None:
    """Refuse a sparse matrix, or a list of them, whose dense form might not fit in memory."""
    if any(map(is_sparse, values if isinstance(values, list | tuple) else [values])):
        raise InputError(f"{name} is a sparse matrix. Make it dense with .toarray().")


def as_array(values: Any, name: str, dtype: DTypeLike | None = None) -> np.ndarray:
    """A NumPy array from an array, a data frame, a tensor or nested lists of those."""
    check_dense(values, name)
    if callable(values):
        raise InputError(f"{name} must be an array, not a {kind_of(values)}.")
    try:
        return np.asarray(without_tensors(values), dtype=dtype)
    except (TypeError, ValueError, RuntimeError) as error:
        cells = "labels" if dtype is None else "numbers"
        raise InputError(f"{name} must be a rectangular array of {cells} ({error}).") from None


def as_floats(values: ArrayLike, name: str, columns: Names = None) -> Floats:
    """A float64 array. A data frame's columns are put in the order of `columns`."""
    order = column_order(values, columns, name)
    array = as_array(values, name, np.float64)
    return array if order is None else array[:, order]


def as_rows(rows: ArrayLike, name: str, columns: Names = None) -> Floats:
    """A finite (rows, ...) array, whose rows may be images or sequences."""
    array = as_floats(rows, name, columns)
    if array.ndim < 2:
        raise InputError(f"{name} must have shape (rows, features), not {array.shape}.")
    return _finite(array, name)


def as_points(
    points: ArrayLike, n_features: int | None = None, name: str = "points", columns: Names = None
) -> Floats:
    """A finite (points, features) array."""
    array = as_floats(points, name, columns)
    if array.ndim != 2 or n_features not in (None, array.shape[1]):
        raise InputError(
            f"{name} must have shape (rows, {n_features or 'features'}), not {array.shape}."
        )
    return _finite(array, name)


def _finite(array: Floats, name: str) -> Floats:
    if not np.isfinite(array).all():
        raise InputError(f"{name} holds NaN or infinity. Fill or drop those rows.")
    return array


def as_generator(random_state: Any) -> np.random.Generator:
    """NumPy's generator for a seed, None or a generator. True and False are not seeds."""
    if not isinstance(random_state, bool | np.bool_):
        with suppress(TypeError, ValueError):
            return np.random.default_rng(random_state)
    raise InputError(
        "random_state must be a whole number of at least 0, a NumPy generator or None, "
        f"not {random_state!r}."
    )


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
