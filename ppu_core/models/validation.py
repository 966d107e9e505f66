"""scikit-learn's input checks, raising `InputError`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from ppu_core.base.arrays import Floats, Ints, as_array, as_floats, check_dense
from ppu_core.base.errors import InputError
from ppu_core.base.tensors import without_tensors


@contextmanager
def as_input_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(str(error)) from None


def validated(estimator: Any, X: Any, y: Any = "no_validation", **checks: Any) -> Any:
    """What `validate_data` gives, for tensors too."""
    if not checks.get("accept_sparse"):
        check_dense(X, "X")
    check_dense(y, "y")
    with as_input_errors():
        return validate_data(estimator, without_tensors(X), without_tensors(y), **checks)


def check_weights(sample_weight: ArrayLike, n_rows: int) -> Floats:
    """One finite weight per row, none negative and not all zero."""
    weights = as_floats(sample_weight, "sample_weight")
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight must have shape ({n_rows},), not {weights.shape}.")
    if not (np.isfinite(weights) & (weights >= 0)).all() or not weights.any():
        raise InputError("sample_weight must be finite and not negative, and not all zero.")
    return weights


def encode_labels(y: Any, classes: ArrayLike | None = None) -> tuple[np.ndarray, Ints]:
    """The sorted classes, with any of `classes` that `y` lacks, and each label's index."""
    try:
        with as_input_errors():
            check_classification_targets(y)
    except TypeError:
        raise InputError(
            "y's labels cannot be sorted. Drop rows with no label, and use one type for the rest."
        ) from None
    known = np.unique(y) if classes is None else np.union1d(y, as_array(classes, "classes"))
    if len(known) < 2:
        raise InputError("y holds only one class. Give rows of at least two.")
    return known, np.searchsorted(known, y)
