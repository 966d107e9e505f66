"""Parsed columns to matrices, with every statistic taken from the fitted rows alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ppu_core.base.arrays import Bools, Floats
from ppu_core.tables.parse.columns import ALL_ROWS, Column, Features, Rows

Matrix = NDArray[np.float32]

MAX_TREE_LEVELS = 100
MAX_DENSE_LEVELS = 50
ONE_HOT_BUDGET = 400
MAX_DEVIATIONS = 30
_LARGEST = 1e30  # Sums of these still fit in float32.
_SAMPLED_ROWS = 50_000
_TAIL, _WILD_RANGES = 0.005, 3
# A level is common if it has one row in so many, which is taken as from 2 to 10 rows.
_ROWS_PER_RARE_ROW, _COMMON_ROWS = 200, (2, 10)
_CYCLES_IN_DAYS = (365.25, 7.0, 1.0)


@dataclass(frozen=True)
class NumberCoder:
    fill: float
    centre: float
    scale: float
    flags_missing: bool
    is_empty: bool
    cycles: tuple[float, ...]
    max_deviations: float = MAX_DEVIATIONS

    @classmethod
    def fit(cls, values: Floats, is_date: bool) -> "NumberCoder":
        finite = np.clip(values[np.isfinite(values)], -_LARGEST, _LARGEST)
        if not len(finite):
            return cls(0, 0, 1, flags_missing=False, is_empty=True, cycles=())
        if len(finite) > _SAMPLED_ROWS:
            finite = np.random.default_rng(0).choice(finite, _SAMPLED_ROWS)
        # One wild value must not squeeze all the others together.
        low, median, high = np.quantile(finite, [_TAIL, 0.5, 1 - _TAIL], method="nearest")
        reach = _WILD_RANGES * (high - low)
        bulk = np.clip(finite, low - reach, high + reach) if reach else finite
        cycles = tuple(
            days
            for days in _CYCLES_IN_DAYS
            if is_date and high - low >= days and np.ptp(bulk % days)
        )
        scale = float(bulk.std()) if np.ptp(bulk) else 1.0
        has_gaps, limit = bool(np.isnan(values).any()), float(MAX_DEVIATIONS)
        if is_date and np.ptp(bulk):  # A trend is not followed far past the latest date.
            limit = min(limit, (np.abs(bulk - bulk.mean()).max() + np.ptp(bulk) / 2) / scale)
        return cls(median, bulk.mean(), scale or 1.0, has_gaps, False, cycles, limit)

    @property
    def width(self) -> int:
        return 1 + self.flags_missing + 2 * len(self.cycles)

    def tree(self, values: Floats) -> Floats:
        return np.zeros_like(values) if self.is_empty else np.clip(values, -_LARGEST, _LARGEST)

    def dense(self, values: Floats, out: Matrix) -> None:
        if self.is_empty:
            return
        missing = np.isnan(values)
        filled = np.where(missing, self.fill, self.tree(values))
        reach = self.max_deviations * self.scale
        out[:, 0] = np.clip(filled - self.centre, -reach, reach) / self.scale
        for at, days in enumerate(self.cycles):
            angle = 2 * np.pi * filled / days
            out[:, 1 + 2 * at], out[:, 2 + 2 * at] = np.sin(angle), np.cos(angle)
        if self.flags_missing:
            out[:, -1] = missing


@dataclass(frozen=True)
class CategoryCoder:
    """`ranks` ends with an entry for levels that only a new table has."""

    ranks: NDArray[np.intp]
    is_empty: bool
    n_dense: int
    has_other: bool
    flags_missing: bool

    @classmethod
    def fit(cls, codes: NDArray[np.int32], n_levels: int, max_dense: int) -> "CategoryCoder":
        counts = np.bincount(codes[codes >= 0], minlength=n_levels + 1)
        common = int((counts >= np.clip(len(codes) // _ROWS_PER_RARE_ROW, *_COMMON_ROWS)).sum())
        n_kept = min(common, MAX_TREE_LEVELS)
        ranks = np.full(n_levels + 1, n_kept)
        ranks[np.argsort(-counts, kind="stable")[:n_kept]] = np.arange(n_kept)
        n_dense = min(n_kept, max_dense)
        has_other = np.count_nonzero(counts) > n_dense
        return cls(ranks, not counts.any(), n_dense, bool(has_other), bool((codes < 0).any()))

    @property
    def width(self) -> int:
        return self.n_dense + self.has_other + self.flags_missing

    def tree(self, codes: NDArray[np.int32]) -> Floats:
        if self.is_empty:
            return np.zeros(len(codes))
        return np.where(codes < 0, np.nan, self.ranks.take(codes, mode="clip"))

    def dense(self, codes: NDArray[np.int32], out: Matrix) -> None:
        slots = np.minimum(self.ranks.take(codes, mode="clip"), self.n_dense)
        rows = np.flatnonzero((codes >= 0) & (slots < self.n_dense + self.has_other))
        out[rows, slots[rows]] = 1
        if self.flags_missing:
            out[:, -1] = codes < 0


_Coder = NumberCoder | CategoryCoder


@dataclass(frozen=True, eq=False)
class Encoder:
    """Fitted on some rows of a training table; encodes any rows of it or of a new table."""

    coders: dict[str, _Coder]

    @classmethod
    def fit(cls, features: Features, rows: Rows = ALL_ROWS) -> "Encoder":
        n_categorical = sum(column.is_categorical for column in features)
        max_dense = int(np.clip(ONE_HOT_BUDGET // max(n_categorical, 1), 2, MAX_DENSE_LEVELS))
        return cls({column.name: _fit_column(column, rows, max_dense) for column in features})

    @property
    def categorical(self) -> Bools:
        """Which columns of `trees` hold category codes."""
        return np.array([isinstance(coder, CategoryCoder) for coder in self.coders.values()])

    @property
    def dense_sources(self) -> list[str]:
        """The source of each column of `dense`."""
        return [name for name, coder in self.coders.items() for _ in range(coder.width)]

    def trees(self, features: Features, rows: Rows = ALL_ROWS) -> Matrix:
        """(rows, features). Missing is NaN. Rare and new levels share the last code."""
        pairs = self._pairs(features, rows)
        return np.column_stack([coder.tree(values).astype(np.float32) for coder, values in pairs])

    def dense(self, features: Features, rows: Rows = ALL_ROWS) -> Matrix:
        """(rows, width), all finite: standardised numbers, missing flags and one-hot categories."""
        pairs = list(self._pairs(features, rows))
        matrix = np.zeros((len(pairs[0][1]), sum(coder.width for coder, _ in pairs)), np.float32)
        start = 0
        for coder, values in pairs:
            coder.dense(values, matrix[:, start : start + coder.width])
            start += coder.width
        return matrix

    def _pairs(self, features: Features, rows: Rows) -> Iterator[tuple[_Coder, NDArray[Any]]]:
        values = {column.name: column.values for column in features}
        return ((coder, values[name][rows]) for name, coder in self.coders.items())


def _fit_column(column: Column, rows: Rows, max_dense: int) -> _Coder:
    if column.is_categorical:
        return CategoryCoder.fit(column.values[rows], len(column.levels), max_dense)
    return NumberCoder.fit(column.values[rows], column.kind == "date")
