"""Conformal sets: shortlists of classes that hold the true one at a chosen rate.

A class is listed if its probability reaches a cut-off, which is a low quantile of the
probabilities that held-out rows got for their own class (Sadinle, Lei and Wasserman, 2019).
"""

import numpy as np
from numpy.typing import ArrayLike

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.declarations import Flag, Number
from ppu_core.base.errors import InputError
from ppu_core.measures.evaluation.forecasts import as_forecasts, label_columns

COVERAGE = Number(
    "coverage",
    "Coverage",
    0.9,
    0.6,
    0.99,
    step=0.01,
    maximum=1,
    help="The promise: the share of new rows whose set holds their true class.",
)
PER_CLASS = Flag(
    "per_class",
    "Promise it for each class",
    False,
    help="Off, the promise is marginal: one cut-off keeps it on average over all rows. On, each "
    "class gets a cut-off from its own calibration rows.",
)


def conformal_cutoff(true_proba: Floats, miscoverage: float) -> float:
    """A new row's probability of its own class falls below this at that rate, at most.

    It is 0 if the rows are too few to leave anything out.
    """
    rank = min(int(np.floor((len(true_proba) + 1) * miscoverage + 1e-9)), len(true_proba))
    return float(np.partition(true_proba, rank - 1)[rank - 1]) if rank else 0.0


def class_cutoffs(proba: Floats, y: Ints, miscoverage: Floats) -> Floats:
    """A cut-off per class, each from that class's held-out rows and at its own rate."""
    return np.array([conformal_cutoff(proba[y == c, c], m) for c, m in enumerate(miscoverage)])


def set_cutoffs(proba: Floats, y: Ints, coverage: float, per_class: bool) -> Floats:
    """The probability at which each class is listed. Marginal sets have one for all classes."""
    n_classes = proba.shape[1]
    if per_class:
        return class_cutoffs(proba, y, np.full(n_classes, 1 - coverage))
    return np.full(n_classes, conformal_cutoff(proba[np.arange(len(y)), y], 1 - coverage))


def conformal_sets(
    calibration_proba: ArrayLike,
    calibration_y: ArrayLike,
    proba: ArrayLike,
    coverage: float = 0.9,
    *,
    per_class: bool = False,
    classes: ArrayLike | None = None,
) -> Bools:
    """List classes for each new row, so that the true one is listed at a chosen rate.

    This is split conformal prediction with the score 1 − probability, also called LAC. Of the
    probabilities that n calibration rows got for their own class, the cut-off is the k-th
    smallest, where k = ⌊(n + 1)(1 − coverage)⌋. Every class that reaches it is listed.

    The rate holds for any model, if the new rows are drawn like the calibration rows. It is an
    average over both, and says nothing about one row. A set can be empty. If k is 0, the rows
    are too few to leave anything out, and the class is always listed.

    Parameters
    ----------
    calibration_proba : array-like of shape (n_calibration, n_classes)
        The model's probabilities for labelled rows that it did not train on.
    calibration_y : array-like of shape (n_calibration,)
        Those rows' labels.
    proba : array-like of shape (n_rows, n_classes)
        The same model's probabilities for the new rows.
    coverage : float, default=0.9
        The least chance that a set holds the true class, from 0 to 1.
    per_class : bool, default=False
        By default the rate is marginal, which means over all classes together. If true, each
        class has a cut-off from its own calibration rows, and the rate holds within each class.
    classes : array-like of shape (n_classes,), optional
        The label of each column, such as `model.classes_`. By default 0, 1, and so on.

    Returns
    -------
    ndarray of bool, of shape (n_rows, n_classes)
        True where the class is in the row's set.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> held_out = [[0.9, 0.1], [0.2, 0.8], [0.3, 0.7]]
    >>> ppu.conformal_sets(held_out, [0, 1, 0], [[0.8, 0.2], [0.6, 0.4]], coverage=0.75)
    array([[ True, False],
           [ True,  True]])
    """
    held_out, new = as_forecasts(calibration_proba, "calibration_proba"), as_forecasts(proba)
    if new.shape[1] != held_out.shape[1]:
        raise InputError(
            f"proba has {new.shape[1]} classes and calibration_proba has {held_out.shape[1]}. "
            "Give both from the same model."
        )
    y = label_columns(calibration_y, held_out, classes, "calibration_y")
    return new >= set_cutoffs(held_out, y, COVERAGE.check(coverage), PER_CLASS.check(per_class))
