"""The values that the labelled rows have in one column, and so which values are unusual."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.tables.parse.columns import Column

_RARELY_UNSEEN = 0.02
_BEYOND_RANGE = 0.5  # Of the labelled rows' range.
_RARE_SHARE = 0.02
_RARE_LEVELS_SHARE = 0.05  # Where all levels are rare, none is unusual.
_NEARBY = 0.25  # Standard deviations.
_MIN_AMOUNTS = 50
_LOW_AMOUNTS = 20  # The lowest one in so many shows how far down amounts trail off.
_FAR_SMALLER = 3
_MAX_KEPT_VALUES = 2000


@dataclass(frozen=True, eq=False)
class UsualValues:
    """With `held_out`, a method judges labelled rows, and their group does not vouch for them."""

    blank_groups: int
    blank_share: float
    values: "UsualLevels | UsualNumbers"

    @classmethod
    def of(cls, column: Column, labelled: Ints, groups: Ints, is_time: bool) -> "UsualValues":
        values, blank, groups = (
            column.values[labelled],
            column.missing()[labelled],
            groups[labelled],
        )
        return cls(
            len(pd.unique(groups[blank])),
            float(blank.mean()),
            UsualLevels.of(values[~blank], groups[~blank], len(column.levels), len(values))
            if column.is_categorical
            else UsualNumbers.of(values[~blank], open_ended=is_time or column.kind == "date"),
        )

    @property
    def typical(self) -> float:
        """The median or the commonest level."""
        return self.values.typical

    def outside(self, column: Column, held_out: bool = False) -> Bools:
        """Cells that the labelled rows say nothing about: far out, unseen, or newly blank."""
        beyond = self.values.outside(column.values, held_out)
        return np.where(column.missing(), self.blank_groups <= held_out, beyond)

    def rare(self, column: Column) -> Bools:
        """Cells like which the labelled rows have few."""
        rare = self.values.rare(column.values)
        return np.where(column.missing(), self.blank_share < _RARE_SHARE, rare)


@dataclass(frozen=True, eq=False)
class UsualLevels:
    """Arrays end with an entry for the levels that only a new table has."""

    n_groups: Ints
    is_closed: bool
    is_rare: Bools
    typical: float

    @classmethod
    def of(cls, codes: Ints, groups: Ints, n_levels: int, n_rows: int) -> "UsualLevels":
        size = n_levels + 1
        pairs = pd.unique(groups.astype(np.int64) * size + codes)
        n_groups = np.bincount(pairs % size, minlength=size)
        is_closed = (n_groups[codes] == 1).sum() <= max(1, _RARELY_UNSEEN * n_rows)
        shares = np.bincount(codes, minlength=size) / n_rows
        ranked = np.sort(shares)
        as_rare = np.cumsum(ranked)[np.searchsorted(ranked, shares, side="right") - 1]
        is_rare = (shares < _RARE_SHARE) & (as_rare <= _RARE_LEVELS_SHARE)
        return cls(n_groups, bool(is_closed), is_rare, int(shares.argmax()))

    def outside(self, codes: Ints, held_out: bool) -> Bools:
        return self.is_closed & (self.n_groups.take(codes, mode="clip") <= held_out)

    def rare(self, codes: Ints) -> Bools:
        return self.is_rare.take(codes, mode="clip")


@dataclass(frozen=True, eq=False)
class UsualNumbers:
    """Values are outside below `low` or `min_size`, and above `high`. `kept` is sorted."""

    least: float
    most: float
    low: float
    high: float
    min_size: float
    kept: Floats
    nearby: float
    typical: float

    @classmethod
    def of(cls, values: Floats, open_ended: bool) -> "UsualNumbers":
        """Times are `open_ended`: later ones are expected."""
        known = np.sort(values.clip(-1e150, 1e150)) if len(values) else np.zeros(1)
        least, most = float(known[0]), float(known[-1])
        margin = np.inf if np.isinf(values).any() else _BEYOND_RANGE * (most - least)
        low, high = least - margin, np.inf if open_ended else most + margin
        kept = known[:: 1 + len(known) // _MAX_KEPT_VALUES].copy()
        nearby, median = float(_NEARBY * kept.std()), float(known[len(known) // 2])
        return cls(least, most, low, high, _min_size(known), kept, nearby, median)

    def outside(self, values: Floats, held_out: bool) -> Bools:
        tiny = (values > 0) & (values < self.min_size)
        return tiny | (values < self.low) | (values > self.high)

    def rare(self, values: Floats) -> Bools:
        first = np.searchsorted(self.kept, values - self.nearby, side="left")
        nearby = np.searchsorted(self.kept, values + self.nearby, side="right") - first
        few = nearby <= max(1, _RARE_SHARE * len(self.kept))
        return few | (values < self.least) | (values > self.most)


def _min_size(known: Floats) -> float:
    """Below this, an amount is out of range on a logarithmic scale, as after a change of unit."""
    amounts = known[known > 0]
    if known[0] < 0 or len(amounts) < _MIN_AMOUNTS:
        return 0.0
    # A smallest value that repeats is a floor. Otherwise smaller ones will come, as they have.
    reach = 1 if amounts[0] == amounts[1] else amounts[0] / amounts[len(amounts) // _LOW_AMOUNTS]
    return float(amounts[0] * reach / _FAR_SMALLER)
