"""The two samples that every check compares: labelled rows, and rows to score."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.groups import effective_size
from ppu_core.tables.parse.columns import Column, Features

MAX_SAMPLE_ROWS = 20_000
KEY = "ppu_key"
"""The level of the index in which rows that were drawn from a larger table keep their keys."""

_MAX_LEVELS = 31
_MAX_LABELLED_CELLS = 5_000_000


@dataclass(frozen=True, eq=False)
class Sample:
    """Some `rows` of a table, in random order, with their features and their groups."""

    rows: Ints
    features: Features
    groups: Ints

    @cached_property
    def size(self) -> float:
        """How many independent rows they are worth."""
        return effective_size(self.groups)


def row_hashes(features: Features, seed: int) -> Ints:
    """A seeded hash of each row's values. It depends on no other row, and not on their order."""
    keys = np.full(features.n_rows, seed, np.uint64)
    for column in features:
        if column.is_categorical:  # By name, since a new level's code depends on the other rows.
            names = pd.util.hash_array(column.levels.to_numpy(object), categorize=False)
            hashes = np.append(names, np.uint64(0))[column.values]
        else:  # NaN has many bit patterns.
            hashes = pd.util.hash_array(np.nan_to_num(column.values))
        keys = pd.util.hash_array(keys ^ hashes)
    return keys.view(np.int64)


def sampling_keys(hashes: Ints) -> Ints:
    """A key for each of a table's rows. A sample is the rows with the lowest keys.

    Each copy of a row gets its own, or else a few common rows would fill a large table's sample.
    """
    order = np.argsort(hashes, kind="stable")
    ranked = hashes[order]
    ranked += np.arange(len(ranked)) - np.searchsorted(ranked, ranked)
    keys = np.empty_like(hashes)
    keys[order] = pd.util.hash_array(ranked).view(np.int64)
    return keys


def table_keys(frame: pd.DataFrame, features: Features, seed: int) -> Ints:
    """The `sampling_keys` of a frame's rows, or those that they had in a larger table."""
    if KEY in frame.index.names:
        return frame.index.get_level_values(KEY).to_numpy()
    return sampling_keys(row_hashes(features, seed))


def draw_sample(features: Features, groups: Ints, keys: Ints) -> Sample:
    """The rows with the lowest keys, so that the order of the rows changes nothing."""
    rows = _lowest(keys, MAX_SAMPLE_ROWS)
    return Sample(rows, features.take(rows), groups[rows])


def checked_rows(keys: Ints, labelled: Bools, n_columns: int) -> tuple[Ints, Ints]:
    """All the rows that a new table is judged by, in order, and those whose labels are checked.

    Any part of the table that holds these rows with their keys gives the same ones.
    """
    rows = np.flatnonzero(labelled)
    most = max(MAX_SAMPLE_ROWS, _MAX_LABELLED_CELLS // n_columns)
    rows = np.sort(rows[_lowest(keys[rows], most)])
    return np.union1d(_lowest(keys, MAX_SAMPLE_ROWS), rows), rows


def _lowest(keys: Ints, count: int) -> Ints:
    return np.argsort(keys, kind="stable")[:count]


@dataclass(frozen=True, eq=False)
class Coding:
    """A column as numbers that mean the same in both samples, with NaN for a blank.

    Levels are ranked by how common they are in both together, so that neither is favoured, and
    the rarest share one rank.
    """

    levels: pd.Index | None

    @classmethod
    def fit(cls, old: Column, new: Column) -> "Coding":
        if not old.is_categorical:
            return cls(None)
        codes = np.concatenate([old.values, new.values])
        counts = np.bincount(codes[codes >= 0], minlength=len(new.levels))
        commonest = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _MAX_LEVELS)]
        return cls(new.levels[commonest])

    def __call__(self, column: Column) -> Floats:
        if self.levels is None:
            return np.clip(column.values, -1e30, 1e30)
        ranks = self.levels.get_indexer(column.levels)
        return np.append(np.where(ranks < 0, _MAX_LEVELS, ranks), np.nan)[column.values]
