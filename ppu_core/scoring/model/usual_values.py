"""The values that the labelled rows have in one column, and so which values are unusual."""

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
_MAX_KEPT_VALUES = 20_000


class UsualValues:
    """`typical` is the median or the commonest level.

    With `held_out`, a method judges labelled rows, and their group does not vouch for them.
    """

    def __init__(self, column: Column, labelled: Ints, groups: Ints, is_time: bool) -> None:
        values, blank = column.values[labelled], column.missing()[labelled]
        self._blank_groups, self._blank_share = (
            len(pd.unique(groups[labelled][blank])),
            blank.mean(),
        )
        self._values: _Levels | _Numbers = (
            _Levels(values[~blank], groups[labelled][~blank], len(column.levels), len(values))
            if column.is_categorical
            else _Numbers(values[~blank], open_ended=is_time or column.kind == "date")
        )
        self.typical = self._values.typical

    def outside(self, column: Column, held_out: bool = False) -> Bools:
        """Cells that the labelled rows say nothing about: far out, unseen, or newly blank."""
        beyond = self._values.outside(column.values, held_out)
        return np.where(column.missing(), self._blank_groups <= held_out, beyond)

    def rare(self, column: Column) -> Bools:
        """Cells like which the labelled rows have few."""
        rare = self._values.rare(column.values)
        return np.where(column.missing(), self._blank_share < _RARE_SHARE, rare)


class _Levels:
    """Counts end with an entry for the levels that only a new table has."""

    def __init__(self, codes: Ints, groups: Ints, n_levels: int, n_rows: int) -> None:
        size = n_levels + 1
        pairs = pd.unique(groups.astype(np.int64) * size + codes)
        self._n_groups = np.bincount(pairs % size, minlength=size)
        self._is_closed = (self._n_groups[codes] == 1).sum() <= max(1, _RARELY_UNSEEN * n_rows)
        shares = np.bincount(codes, minlength=size) / n_rows
        ranked = np.sort(shares)
        as_rare = np.cumsum(ranked)[np.searchsorted(ranked, shares, side="right") - 1]
        self._rare = (shares < _RARE_SHARE) & (as_rare <= _RARE_LEVELS_SHARE)
        self.typical: float = int(shares.argmax())

    def outside(self, codes: Ints, held_out: bool) -> Bools:
        return self._is_closed & (self._n_groups.take(codes, mode="clip") <= held_out)

    def rare(self, codes: Ints) -> Bools:
        return self._rare.take(codes, mode="clip")


class _Numbers:
    """Times are `open_ended`: later ones are expected."""

    def __init__(self, values: Floats, open_ended: bool) -> None:
        known = np.sort(values.clip(-1e150, 1e150)) if len(values) else np.zeros(1)
        self._min, self._max = known[0], known[-1]
        margin = np.inf if np.isinf(values).any() else _BEYOND_RANGE * np.ptp(known)
        self._low, self._high = known[0] - margin, np.inf if open_ended else known[-1] + margin
        self._min_size = _min_size(known)
        self._sorted = known[:: 1 + len(known) // _MAX_KEPT_VALUES].copy()
        self._nearby = _NEARBY * self._sorted.std()
        self.typical = float(known[len(known) // 2])

    def outside(self, values: Floats, held_out: bool) -> Bools:
        tiny = (values > 0) & (values < self._min_size)
        return tiny | (values < self._low) | (values > self._high)

    def rare(self, values: Floats) -> Bools:
        first = np.searchsorted(self._sorted, values - self._nearby, side="left")
        nearby = np.searchsorted(self._sorted, values + self._nearby, side="right") - first
        few = nearby <= max(1, _RARE_SHARE * len(self._sorted))
        return few | (values < self._min) | (values > self._max)


def _min_size(known: Floats) -> float:
    """Below this, an amount is out of range on a logarithmic scale, as after a change of unit."""
    amounts = known[known > 0]
    if known[0] < 0 or len(amounts) < _MIN_AMOUNTS:
        return 0.0
    # A smallest value that repeats is a floor. Otherwise smaller ones will come, as they have.
    reach = 1 if amounts[0] == amounts[1] else amounts[0] / amounts[len(amounts) // _LOW_AMOUNTS]
    return float(amounts[0] * reach / _FAR_SMALLER)
