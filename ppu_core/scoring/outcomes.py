"""How predictions turned out on rows whose labels the models never saw."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from ppu_core.base.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Outcomes:
    """One entry per judged row. `rows` are places in the table.

    Rows of one unit are not independent: a group, or copies of a row. `far` rows always go to
    review. `truth` is negative for a label that training never saw.
    """

    rows: Ints
    truth: Ints
    predicted: Ints
    risk: Floats
    far: Bools
    units: Ints

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Bools | Ints) -> "Outcomes":
        return Outcomes(*(getattr(self, field.name)[which] for field in fields(self)))

    @cached_property
    def wrong(self) -> Bools:
        return self.truth != self.predicted

    def accepted(self, threshold: float) -> Bools:
        return (self.risk <= threshold) & ~self.far

    @property
    def effective_size(self) -> float:
        return float(running_effective_size(self.units)[-1]) if len(self) else 0.0


def running_effective_size(units: Ints) -> Floats:
    """For the first 1, 2, ... rows: (Σ size)² / Σ size² over their units.

    That is the number of units when they are equally large, and fewer when they are not.
    """
    order = np.argsort(units, kind="stable")
    earlier = np.empty(len(units))
    earlier[order] = np.arange(len(units)) - np.searchsorted(units[order], units[order])
    return np.arange(1, len(units) + 1) ** 2 / np.cumsum(2 * earlier + 1)
