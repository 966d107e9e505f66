"""Detecting target leakage: a column that predicts the target almost perfectly by itself.

The usual cause is a column that is filled in only after the outcome is known.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ppu_core.base.arrays import Bools
from ppu_core.base.wording import quoted
from ppu_core.tables.cells import Codes
from ppu_core.tables.parse.columns import Column
from ppu_core.tables.schema.labels import Labels

_MAX_ROWS = 20_000
_SAMPLE_SEED = 0  # Fixed, so that a table always gets the same warnings.
_MAX_BINS, _MIN_ROWS_PER_BIN, _MAX_UNBINNED_VALUES = 32, 5, 100
_MIN_BASELINE_ERRORS = 10
_MAX_ERROR_RATIO = 0.1  # To the errors of always predicting the commonest class.
# A subset of the rows leaks if it is large enough, and purer than chance would make it.
_MIN_SUBSET_SHARE, _MIN_PURITY, _MAX_P_VALUE = 0.02, 0.99, 1e-9
_MAX_CLASS_SHARE = 0.9
_ADVICE = "If it is only known after the outcome, leave the column out."


def leakage_warning(column: Column, labels: Labels) -> str | None:
    """Return a warning if the column seems to leak the target, and otherwise None."""
    rows = np.flatnonzero(labels.labelled)
    if len(rows) > _MAX_ROWS:
        rows = np.random.default_rng(_SAMPLE_SEED).choice(rows, _MAX_ROWS, replace=False)
    classes = labels.codes[rows]
    baseline_errors = len(rows) - np.bincount(classes).max()
    if baseline_errors < _MIN_BASELINE_ERRORS:
        return None
    column = column.take(rows)
    return _predicts_alone(column, classes, baseline_errors) or _pure_subset(
        column, classes, labels
    )


def _predicts_alone(column: Column, classes: Codes, baseline_errors: int) -> str | None:
    """Warn if the column's value, or its being blank, predicts nearly every label."""
    name = quoted(column.name)
    for cells, subject in (
        (column.missing(), f"Whether {name} is blank"),
        (_bins(column), f"The {'text' if column.kind == 'text' else 'value'} of {name}"),
    ):
        errors = _lookup_errors(cells, classes)
        if errors <= _MAX_ERROR_RATIO * baseline_errors:
            right = 1 - errors / len(classes)
            return f"{subject} gives the target away in {right:.0%} of rows. {_ADVICE}"
    return None


def _pure_subset(column: Column, classes: Codes, labels: Labels) -> str | None:
    """Warn if the blank, the filled or the unusual rows are nearly all of one class."""
    sizes = np.bincount(classes)
    for state, subset in _subsets(column, classes).items():
        counts = np.bincount(classes[subset], minlength=len(sizes))
        top, total = counts.argmax(), counts.sum()
        share = sizes[top] / len(classes)
        beyond_chance = share < _MAX_CLASS_SHARE and share ** counts[top] < _MAX_P_VALUE
        is_pure = counts[top] >= _MIN_PURITY * total
        if beyond_chance and is_pure and total >= _MIN_SUBSET_SHARE * len(classes):
            return (
                f"Where {quoted(column.name)} is {state}, the target is "
                f"{quoted(labels.classes[top])} in {counts[top] / total:.0%} of rows. {_ADVICE}"
            )
    return None


def _subsets(column: Column, classes: Codes) -> dict[str, Bools]:
    blank = column.missing()
    subsets = {"filled in": ~blank, "blank": blank}
    if column.kind == "text":
        return subsets
    # Zero or "none" can stand for a blank. A sparse count has a few pure rows by its nature, so
    # the other rows must hold at least half of their class.
    values, counts = np.unique(column.values[~blank], return_counts=True)
    unusual = ~blank & ~np.isin(column.values, values[counts > len(classes) / 2])
    sizes = np.bincount(classes)
    if unusual.any() and unusual.sum() >= sizes[np.bincount(classes[unusual]).argmax()] / 2:
        subsets["not its usual value"] = unusual
    return subsets


def _bins(column: Column) -> NDArray[Any]:
    """Return quantile bins for a measurement with many values, and any other column as it is."""
    values = column.values
    known, max_bins = values[np.isfinite(values)], len(values) // _MIN_ROWS_PER_BIN
    has_few_values = len(np.unique(known)) <= _MAX_UNBINNED_VALUES <= max_bins
    if column.is_categorical or has_few_values or not len(known):
        return values
    n_bins = min(_MAX_BINS, max_bins)
    edges = np.quantile(known, np.arange(1, n_bins) / n_bins, method="lower")
    return np.where(np.isnan(values), -1, np.searchsorted(edges, values))


def _lookup_errors(cells: NDArray[Any], classes: Codes) -> int:
    """Count the leave-one-out errors of predicting the commonest class for each cell value."""
    distinct, codes = np.unique(cells, return_inverse=True)
    table = np.zeros((len(distinct), classes.max() + 1), np.intp)
    np.add.at(table, (codes, classes), 1)
    runner_up, top = np.sort(table, axis=1)[:, -2:].T
    return int(len(classes) - top[top - 1 > runner_up].sum())
