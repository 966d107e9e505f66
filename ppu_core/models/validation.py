"""scikit-learn's input checks, raising `InputError`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.multiclass import check_classification_targets

from ppu_core.base.arrays import Ints
from ppu_core.base.errors import InputError


@contextmanager
def as_input_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(str(error)) from None


def encode_labels(y: Any, classes: ArrayLike | None = None) -> tuple[np.ndarray, Ints]:
    """The sorted classes, with any of `classes` that `y` lacks, and each label's index."""
    with as_input_errors():
        check_classification_targets(y)
    known = np.unique(y) if classes is None else np.union1d(y, classes)
    if len(known) < 2:
        raise InputError("y holds only one class. Give rows of at least two.")
    return known, np.searchsorted(known, y)
