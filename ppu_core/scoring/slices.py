"""Where the predictions fail: the evidence by the groups or ranges of a column."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Ints
from ppu_core.data.tables.columns import Column
from ppu_core.measures.selection import rate_above
from ppu_core.scoring.evidence import Evidence, share
from ppu_core.scoring.outcomes import Outcomes
from ppu_core.scoring.queue import Estimate
from ppu_core.scoring.threshold import MISS

MOST_GROUPS = 12

_RANGES = 5


def has_ranges(column: Column) -> bool:
    return not column.is_categorical and column.codes().max() >= MOST_GROUPS


def grouping(column: Column, cells: pd.Series, rows: Ints) -> tuple[Ints, Callable[[int], str]]:
    """A group per row, and each one's name: the commonest values, or ranges of equal size."""
    values, blank = column.values[rows], column.missing()[rows]
    distinct, first, codes, counts = np.unique(
        values[~blank], return_index=True, return_inverse=True, return_counts=True
    )

    if not has_ranges(column) or not len(distinct):
        kept = np.sort(np.argsort(-counts, kind="stable")[:MOST_GROUPS])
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
        return " to ".join(str(cell).strip() for cell in cells.iloc[ends])

    return groups, name


def may_break(evidence: Evidence, groups: Ints, n_columns: int) -> bool:
    """A quick screen: would any group break the rate if all its rows were independent?"""
    accepted = evidence.accepted
    counts = np.bincount(groups[accepted]).astype(np.float64)
    right = np.bincount(groups[accepted], ~evidence.outcomes.wrong[accepted]) / counts.clip(1)
    return bool((1 - rate_above(right, counts, MISS / n_columns) > evidence.max_error).any())


def slice_table(
    evidence: Evidence, groups: Ints, name_of: Callable[[int], str], n_columns: int
) -> pd.DataFrame:
    """A row per group, with 90% intervals.

    `breaks` marks a group whose accepted rows are wrong more often than the chosen rate, beyond
    what chance explains when every group of all `n_columns` is looked at. `surprising` marks
    one where they are also wrong more often than their own risks said.
    """
    present, rows = np.unique(groups), []
    for group in present:
        own = evidence.outcomes[groups == group]
        flags = own.accepted(evidence.threshold)
        accepted = own[flags]
        row = {"group": name_of(group), "rows": len(own)}
        for name, estimate in (
            ("error", Estimate.of(own, own.wrong)),
            ("accepted", Estimate.of(own, flags)),
            ("accepted_error", Estimate.of(accepted, accepted.wrong)),
        ):
            row |= {
                name: estimate.value,
                f"{name}_low": estimate.low,
                f"{name}_high": estimate.high,
            }
        least = _least_error(accepted, MISS / n_columns / len(present))
        breaks = least > evidence.max_error
        surprising = breaks and _least_error(accepted, MISS / n_columns) > accepted.risk.mean()
        rows.append(row | {"breaks": breaks, "surprising": surprising})
    return pd.DataFrame(rows)


def _least_error(accepted: Outcomes, miss: float) -> float:
    right, count = np.array(share(~accepted.wrong)), np.array(accepted.effective_size)
    return float(1 - rate_above(right, count, miss))
