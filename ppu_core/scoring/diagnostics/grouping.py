"""A column's values as a few named groups of rows."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Ints
from ppu_core.tables.parse.columns import Column

MAX_GROUPS = 12

_RANGES = 5


def has_ranges(column: Column) -> bool:
    return not column.is_categorical and column.codes().max() >= MAX_GROUPS


def grouping(column: Column, cells: pd.Series, rows: Ints) -> tuple[Ints, Callable[[int], str]]:
    """A group per row, and each one's name: the commonest values, or ranges of equal size."""
    values, blank = column.values[rows], column.missing()[rows]
    distinct, first, codes, counts = np.unique(
        values[~blank], return_index=True, return_inverse=True, return_counts=True
    )

    if not has_ranges(column) or not len(distinct):
        kept = np.sort(np.argsort(-counts, kind="stable")[:MAX_GROUPS])
        group_of = np.full(len(distinct), len(kept))
        group_of[kept] = np.arange(len(kept))
        spans = [(place, place) for place in kept]
    else:
        below = np.cumsum(counts) - counts
        group_of = np.unique(below * _RANGES // counts.sum(), return_inverse=True)[1]
        edges = np.searchsorted(group_of, np.arange(group_of.max() + 2))
        spans = [(start, stop - 1) for start, stop in pairwise(edges)]
    groups = np.full(len(rows), len(spans) + 1)
    groups[~blank] = group_of[codes]

    def name(group: int) -> str:
        if group >= len(spans):
            return ("(other)", "(blank)")[group - len(spans)]
        ends = rows[~blank][first[np.unique(spans[group])]]
        return " to ".join(
            f"{cell:.6g}" if isinstance(cell, float) and cell % 1 else str(cell).strip()
            for cell in cells.iloc[ends]
        )

    return groups, name
