"""Which single columns have moved, and which look as if they were in another unit."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.scoring.decisions.shift.samples import Coding, Sample
from ppu_core.scoring.model.usual_values import UsualValues
from ppu_core.tables.parse.columns import Column
from ppu_core.tables.parse.written_units import magnitudes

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
        apart = gap(coding(before), coding(now))
        outside = usual[now.name].outside(now).mean()
        many_outside = outside >= max(_MIN_GAP, _MIN_OUTSIDE_ROWS / new.size)
        moved = apart >= max(_MIN_GAP, chance_gap(old.size, new.size, len(names))) or many_outside
        factor = _factor(before, now, old.size, new.size, len(names))
        found.append(ColumnShift(now.name, apart, float(outside), factor, bool(moved)))
    return sorted(found, key=lambda shift: -shift.gap)


def chance_gap(old_size: float, new_size: float, n_tests: int) -> float:
    """The gap that like samples pass in any of so many tests only once in a hundred times."""
    return float(np.sqrt(np.log(2 * n_tests / _FALSE_ALARM) / 2 * (1 / old_size + 1 / new_size)))


def gap(before: Floats, now: Floats, weights: Floats | None = None) -> float:
    """The largest difference of the cumulative distributions, with `weights` for `before`."""
    order, now = np.argsort(before), np.sort(now)
    mass = np.arange(len(before) + 1) if weights is None else np.r_[0, np.cumsum(weights[order])]
    places = np.concatenate([before[order], now])
    below = mass[np.searchsorted(before[order], places, side="right")] / mass[-1]
    return float(np.abs(below - np.searchsorted(now, places, side="right") / len(now)).max())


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
        if gap(old, new) >= chance_gap(*sizes, n_tests)
        else None
    )
