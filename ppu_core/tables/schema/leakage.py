"""Columns that alone nearly give the target away, as one filled in after the outcome does."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ppu_core.base.wording import quoted
from ppu_core.tables.parse.columns import Column
from ppu_core.tables.schema.labels import Labels

_MAX_ROWS = 20_000
_MAX_BINS = 32
_SHARE_OF_ERRORS_LEFT = 0.1
_ADVICE = "If it is only known after the outcome, leave the column out."


def leakage_warning(column: Column, labels: Labels) -> str | None:
    """A sentence that points the column out, if there is cause."""
    rows = np.flatnonzero(labels.labelled)
    if len(rows) > _MAX_ROWS:
        rows = np.random.default_rng(0).choice(rows, _MAX_ROWS, replace=False)
    classes, blank = labels.codes[rows], column.missing()[rows]
    sizes = np.bincount(classes)
    guessing_errors = len(rows) - sizes.max()
    if guessing_errors < 10:
        return None
    name = quoted(column.name)
    for cells, subject in (
        (blank, f"Whether {name} is blank"),
        (_bins(column, rows), f"The value of {name}"),
    ):
        errors = _lookup_errors(cells, classes)
        if errors <= _SHARE_OF_ERRORS_LEFT * guessing_errors:
            right = 1 - errors / len(rows)
            return f"{subject} gives the target away in {right:.0%} of rows. {_ADVICE}"
    sides = {"filled in": ~blank, "blank": blank}
    # Zero or "none" can stand for a blank. Sparse counts have a few pure rows by their nature.
    values, counts = np.unique(column.values[rows][~blank], return_counts=True)
    unusual = ~blank & ~np.isin(column.values[rows], values[counts > len(rows) / 2])
    if unusual.any() and unusual.sum() >= sizes[np.bincount(classes[unusual]).argmax()] / 2:
        sides["not its usual value"] = unusual
    for state, side in sides.items():
        counts = np.bincount(classes[side], minlength=len(sizes))
        top, total = counts.argmax(), counts.sum()
        share = sizes[top] / len(rows)
        beyond_chance = share < 0.9 and share ** counts[top] < 1e-9
        if beyond_chance and counts[top] >= 0.99 * total and total >= 0.02 * len(rows):
            return (
                f"Where {name} is {state}, the target is {quoted(labels.classes[top])} in "
                f"{counts[top] / total:.0%} of rows. {_ADVICE}"
            )
    return None


def _bins(column: Column, rows: NDArray[np.intp]) -> NDArray[Any]:
    values = column.values[rows]
    known = values[np.isfinite(values)]
    if column.is_categorical or len(np.unique(known)) <= 100 <= len(rows) / 5 or not len(known):
        return values
    n_bins = min(_MAX_BINS, len(rows) // 5)
    edges = np.quantile(known, np.arange(1, n_bins) / n_bins, method="lower")
    return np.where(np.isnan(values), -1, np.searchsorted(edges, values))


def _lookup_errors(cells: NDArray[Any], classes: NDArray[np.int32]) -> int:
    """Errors of guessing each row's class from the other rows with the same cell."""
    distinct, codes = np.unique(cells, return_inverse=True)
    table = np.zeros((len(distinct), classes.max() + 1), np.intp)
    np.add.at(table, (codes, classes), 1)
    runner_up, top = np.sort(table, axis=1)[:, -2:].T
    return int(len(classes) - top[top - 1 > runner_up].sum())
