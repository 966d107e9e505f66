"""Which single columns have moved, and which look as if they were in another unit."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.data.tables.columns import Column
from ppu_core.data.tables.written_units import magnitudes
from ppu_core.scoring.shift.samples import Coding, Sample
from ppu_core.scoring.usual import UsualValues

_FALSE_ALARM = 0.01
_MIN_GAP = 0.05
_MIN_OUTSIDE_ROWS = 10
_MIN_FACTOR = 1.9  # Pounds for kilograms is the smallest common slip.
_MAX_FACTOR_SPREAD = 0.3  # Of the factor's logarithm, over the quantiles.
_QUANTILES = np.linspace(0.2, 0.8, 7)
_LATER = 0.75  # Dates are later if half of them are past this quantile of the labelled ones.


@dataclass(frozen=True)
class ColumnShift:
    """`gap` is the largest difference between the two cumulative distributions.

    `outside` is the share of new cells that the labelled rows say nothing about. `factor` is set
    if the values are larger or smaller by about that much throughout.
    """

    name: str
    gap: float
    outside: float
    factor: float | None
    beyond_chance: bool

    @property
    def moved(self) -> bool:
        return self.beyond_chance or self.factor is not None


def later_dates(old: Sample, new: Sample) -> list[str]:
    """Date columns in which the new rows come after the labelled ones, as next week's always do."""
    names = []
    for before, now in zip(old.features, new.features, strict=True):
        if before.kind == "date" and not before.missing().all() and not now.missing().all():
            later = np.nanmedian(now.values) >= np.nanquantile(before.values, _LATER)
            names += [before.name] * bool(later)
    return names


def compare_columns(
    old: Sample, new: Sample, usual: Mapping[str, UsualValues], names: list[str]
) -> list[ColumnShift]:
    """The named columns, by Kolmogorov and Smirnov's test over all of them; widest gap first."""
    found = []
    for before, now in zip(old.features.only(names), new.features.only(names), strict=True):
        coding = Coding.fit(before, now)
        gap = _gap(coding(before.values), coding(now.values))
        outside = usual[now.name].outside(now).mean()
        many_outside = outside >= max(_MIN_GAP, _MIN_OUTSIDE_ROWS / new.size)
        moved = gap >= max(_MIN_GAP, _by_chance(old.size, new.size, len(names))) or many_outside
        factor = _factor(before, now, old.size, new.size, len(names))
        found.append(ColumnShift(now.name, gap, float(outside), factor, bool(moved)))
    return sorted(found, key=lambda shift: -shift.gap)


def _by_chance(old_size: float, new_size: float, n_tests: int) -> float:
    return float(np.sqrt(np.log(2 * n_tests / _FALSE_ALARM) / 2 * (1 / old_size + 1 / new_size)))


def _gap(before: Floats, now: Floats) -> float:
    """SciPy's `ks_2samp` gives the same, but spends longer on a p-value that is not needed."""
    before, now = np.sort(before), np.sort(now)
    places = np.concatenate([before, now])
    below = [np.searchsorted(side, places, side="right") / len(side) for side in (before, now)]
    return float(np.abs(below[0] - below[1]).max())


def _factor(
    before: Column, now: Column, old_size: float, new_size: float, n_tests: int
) -> float | None:
    if before.kind != "number":
        return None
    old, new = magnitudes(before.values), magnitudes(now.values)
    if not len(old) or not len(new):
        return None
    steps = np.quantile(np.log(new), _QUANTILES) - np.quantile(np.log(old), _QUANTILES)
    step = np.median(steps)
    if abs(step) < np.log(_MIN_FACTOR) or np.abs(steps - step).max() > _MAX_FACTOR_SPREAD * abs(
        step
    ):
        return None
    sizes = old_size * len(old) / len(before.values), new_size * len(new) / len(now.values)
    return (
        float(np.exp(step.clip(-700, 700)))
        if _gap(old, new) >= _by_chance(*sizes, n_tests)
        else None
    )
