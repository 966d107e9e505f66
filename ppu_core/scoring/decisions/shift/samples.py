"""The two samples that every check compares: labelled rows, and rows to score."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.groups import effective_size
from ppu_core.tables.parse.columns import Column, Features

MAX_SAMPLE_ROWS = 20_000

_MAX_LEVELS = 31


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


def draw_sample(features: Features, groups: Ints, seed: int) -> Sample:
    """Drawn by a seeded hash of the cells, so that the order of the rows changes nothing."""
    keys = np.full(features.n_rows, seed, np.uint64)
    for column in features:
        # NaN has many bit patterns.
        keys = pd.util.hash_array(keys ^ pd.util.hash_array(np.nan_to_num(column.values)))
    rows = np.argsort(keys, kind="stable")[:MAX_SAMPLE_ROWS]
    return Sample(rows, features.take(rows), groups[rows])


@dataclass(frozen=True, eq=False)
class Coding:
    """A column as numbers that mean the same in both samples, with NaN for a blank.

    Levels are ranked by how common they are in both together, so that neither is favoured, and
    the rarest share one rank.
    """

    ranks: Floats | None

    @classmethod
    def fit(cls, old: Column, new: Column) -> "Coding":
        if not old.is_categorical:
            return cls(None)
        codes = np.concatenate([old.values, new.values])
        counts = np.bincount(codes[codes >= 0], minlength=len(new.levels))
        ranks = np.argsort(-counts, kind="stable").argsort().clip(max=_MAX_LEVELS)
        return cls(np.append(ranks, np.nan))

    def __call__(self, values: Floats | Ints) -> Floats:
        return (
            np.clip(values, -1e30, 1e30) if self.ranks is None else self.ranks[values.astype(int)]
        )
