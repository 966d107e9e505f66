"""Groups: sets of rows that are not independent, such as one customer's rows or copies of a row.

A grouping is an array with one id per row, like scikit-learn's `groups`.
"""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ppu_core.base.arrays import Bools, Floats, Ints


def linked_groups(n_rows: int, first: Ints, second: Ints) -> Ints:
    """Ids from 0, shared by rows that a chain of links joins. Link i is `first[i]`, `second[i]`."""
    links = coo_array((np.ones(len(first), bool), (first, second)), shape=(n_rows, n_rows))
    return connected_components(links, directed=False)[1]


def join_groups(first: Ints, second: Ints) -> Ints:
    """Ids from 0, shared by rows that are linked through either grouping."""
    offset = first.max() + 1
    return pd.factorize(linked_groups(offset + second.max() + 1, first, offset + second)[first])[0]


def set_apart(groups: Ints, alone: Bools) -> Ints:
    """Ids from 0, with each row that is `alone` in a group of its own."""
    return pd.factorize(np.where(alone, -1 - np.arange(len(groups)), groups))[0]


def first_of_each(groups: Ints, rows: Ints) -> Ints:
    """The first of `rows` from each group, which gives rows that are independent."""
    return rows[~pd.Index(groups[rows]).duplicated()]


def effective_size(groups: Ints, weights: Floats | None = None) -> float:
    """Kish's (Σ weight)² / Σ weight² over the groups, where a group weighs as much as its rows.

    That is the number of groups when they are equally heavy, and fewer when they are not.
    """
    totals = np.bincount(pd.factorize(groups)[0], weights).astype(np.float64)
    return float(totals.sum() ** 2 / (totals @ totals)) if len(groups) else 0.0


def running_effective_size(groups: Ints, weights: Floats | None = None) -> Floats:
    """The `effective_size` of the first 1, 2, ... rows."""
    weights = np.ones(len(groups)) if weights is None else weights
    order = np.argsort(groups, kind="stable")
    before = np.cumsum(weights[order]) - weights[order]
    earlier = np.empty(len(groups))
    earlier[order] = before - before[np.searchsorted(groups[order], groups[order])]
    return np.cumsum(weights) ** 2 / np.cumsum(weights * (2 * earlier + weights))
