"""Checking one model's probabilities, and the labels that they are measured against."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ppu_core.base.arrays import Floats, Ints, as_array, as_floats
from ppu_core.base.errors import InputError
from ppu_core.base.wording import listed
from ppu_core.measures.probabilities import checked


def as_forecasts(proba: ArrayLike, name: str = "proba") -> Floats:
    """A (rows, classes) array of probabilities."""
    array = as_floats(proba, name)
    if array.ndim != 2 or array.shape[1] < 2:
        raise InputError(
            f"{name} must have shape (rows, classes), as predict_proba gives it, with at least "
            f"two classes, not {array.shape}."
        )
    return checked(array, name)


def label_columns(y: ArrayLike, proba: Floats, classes: ArrayLike | None, name: str = "y") -> Ints:
    """The column of `proba` that each row's label has."""
    labels, (n_rows, n_classes) = as_array(y, name), proba.shape
    if labels.shape != (n_rows,):
        raise InputError(f"{name} must have one label per row, {n_rows:,}, not {labels.shape}.")
    if not n_rows:
        raise InputError(f"{name} is empty. Give some labelled rows.")
    known = np.arange(n_classes) if classes is None else as_array(classes, "classes")
    if known.shape != (n_classes,) or len(set(known.tolist())) < n_classes:
        raise InputError(f"classes must name each of the {n_classes} columns once.")
    if labels.dtype == bool and classes is None:
        return labels.astype(np.int64)
    columns = pd.Index(known).get_indexer(pd.Index(labels))
    if unknown := pd.unique(labels[columns < 0]).tolist():
        raise InputError(
            f"{name} holds {listed(unknown)}, but the columns are {listed(known.tolist())}. "
            "Name the columns with classes, as in classes=model.classes_."
        )
    return columns


def with_outcomes(
    proba: ArrayLike, y: ArrayLike, classes: ArrayLike | None
) -> tuple[Floats, Floats]:
    """The forecasts, and in the same shape either the one-hot labels or the true probabilities."""
    forecasts, given = as_forecasts(proba), as_array(y, "y")
    if given.shape == forecasts.shape and given.size:
        return forecasts, as_forecasts(given, "y")
    columns = label_columns(given, forecasts, classes)
    return forecasts, (columns[:, None] == np.arange(forecasts.shape[1])).astype(np.float64)
