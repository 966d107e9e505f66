"""How predictions turned out on rows whose labels the models never saw."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Outcomes:
    """One entry per judged row. `rows` are places in the table.

    Rows of one unit are not independent: a group, or copies of a row. `far` rows always go to
    review. `truth` is negative for a label that training never saw. With `weights`, the rows stand
    for a table that has more of some kinds than they do.
    """

    rows: Ints
    truth: Ints
    predicted: Ints
    risk: Floats
    far: Bools
    units: Ints
    weights: Floats | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Bools | Ints) -> "Outcomes":
        columns = (getattr(self, field.name) for field in fields(self))
        return Outcomes(*(values[which] for values in columns if values is not None))

    @property
    def row_weights(self) -> Floats:
        return np.ones(len(self)) if self.weights is None else self.weights

    def share(self, flags: Bools) -> float:
        """The weighted share of the rows that are flagged; NaN if there are no rows."""
        return float(np.average(flags, weights=self.weights)) if len(self) else np.nan

    @cached_property
    def wrong(self) -> Bools:
        return self.truth != self.predicted

    def accepted(self, threshold: float) -> Bools:
        return (self.risk <= threshold) & ~self.far

    @property
    def effective_size(self) -> float:
        return effective_size(self.units, self.weights)


def effective_size(units: Ints, weights: Floats | None = None) -> float:
    """Kish's (Σ weight)² / Σ weight² over the units, where a unit weighs as much as its rows.

    That is the number of units when they are equally heavy, and fewer when they are not.
    """
    totals = np.bincount(pd.factorize(units)[0], weights).astype(np.float64)
    return float(totals.sum() ** 2 / (totals @ totals)) if len(units) else 0.0


def running_effective_size(units: Ints, weights: Floats | None = None) -> Floats:
    """The `effective_size` of the first 1, 2, ... rows."""
    weights = np.ones(len(units)) if weights is None else weights
    order = np.argsort(units, kind="stable")
    before = np.cumsum(weights[order]) - weights[order]
    earlier = np.empty(len(units))
    earlier[order] = before - before[np.searchsorted(units[order], units[order])]
    return np.cumsum(weights) ** 2 / np.cumsum(weights * (2 * earlier + weights))
