"""Folds that keep related rows together."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ppu_core.base.arrays import Ints


def linked_groups(n_rows: int, first: Ints, second: Ints) -> Ints:
    """Ids from 0, shared by rows that a chain of links joins. Link i is `first[i]`, `second[i]`."""
    links = coo_array((np.ones(len(first), bool), (first, second)), shape=(n_rows, n_rows))
    return connected_components(links, directed=False)[1]


def join_groups(first: Ints, second: Ints) -> Ints:
    """Ids from 0, shared by rows that are linked through either grouping."""
    offset = first.max() + 1
    return pd.factorize(linked_groups(offset + second.max() + 1, first, offset + second)[first])[0]


def first_of_each(units: Ints, rows: Ints) -> Ints:
    """The first of `rows` from each unit, which gives rows that are independent."""
    return rows[~pd.Index(units[rows]).duplicated()]


def deal_folds(units: Ints, y: Ints, n_folds: int, rng: np.random.Generator) -> Ints:
    """A fold per row. Whole units are dealt in turn, sorted by their rarest class and their size.

    scikit-learn's `StratifiedGroupKFold` does much the same with a Python step per group.
    """
    ids = pd.factorize(units)[0]
    sizes, rarity = np.bincount(ids), np.bincount(y).argsort(kind="stable").argsort()
    rarest = np.full(len(sizes), len(rarity))
    np.minimum.at(rarest, ids, rarity[y])
    order = np.lexsort((rng.random(len(sizes)), np.log2(sizes).astype(int), rarest))
    return rng.permutation(n_folds)[order.argsort() % n_folds][ids]
