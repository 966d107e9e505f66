"""How predictions turned out on rows whose labels the models never saw."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.groups import effective_size
from ppu_core.scoring.decisions.weighted_risk import Threshold, weighted_risk
from ppu_core.scoring.model.scores import Scores


@dataclass(frozen=True)
class Outcomes:
    """One entry per evaluation row. `rows` are places in the table.

    Rows of one group are not independent. `barred` rows go to review whatever their risk. `truth`
    is negative for a label that training never saw. With `weights`, the rows stand for a table
    that has more of some kinds than they do.
    """

    rows: Ints
    truth: Ints
    predicted: Ints
    proba: Floats
    risk: Floats
    barred: Bools
    groups: Ints
    weights: Floats | None = None

    @classmethod
    def of(cls, scores: Scores, rows: Ints, truth: Ints, groups: Ints) -> "Outcomes":
        """For `rows` of a table, from arrays that cover all its rows."""
        barred = scores.far[rows] | scores.may_be_small_class[rows]
        found = scores.predicted[rows], scores.proba[rows], scores.risk[rows]
        return cls(rows, truth[rows], *found, barred, groups[rows])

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

    def accepted(self, threshold: Threshold) -> Bools:
        return threshold.admits(self) & ~self.barred

    def ranked(self, class_weights: Floats) -> tuple["Outcomes", Floats]:
        """The rows that could be accepted, in the order of their weighted risks, and those."""
        eligible = np.flatnonzero(~self.barred)
        risks = weighted_risk(self, class_weights)[eligible]
        order = np.argsort(risks, kind="stable")
        return self[eligible[order]], risks[order]

    @property
    def effective_size(self) -> float:
        return effective_size(self.groups, self.weights)
