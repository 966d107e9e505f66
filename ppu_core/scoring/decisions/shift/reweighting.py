"""The held-out rows, weighted to stand for a shifted table, and the threshold that they allow."""

from dataclasses import replace

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.scoring.decisions.outcomes import Outcomes
from ppu_core.scoring.decisions.threshold import NOTHING, Thresholds

MAX_RATIO = 10  # A row that is this much commoner than among the labelled has no counterpart.

_MARGIN = 0.9  # The weights are estimates.


class Reweighted:
    """Two estimates of the error must both allow a threshold.

    One is the bound on the weighted errors, at Kish's effective size. It rests on few errors,
    and is tried at every threshold, so it can be lucky. The other is the error that the weighted
    risks expect, which is steady but trusts the calibration. For it, `wrong` and `right` are each
    row's expected weight in those two events.
    """

    def __init__(self, outcomes: Outcomes, wrong: Floats, right: Floats) -> None:
        self.outcomes, self._thresholds = outcomes, Thresholds(outcomes)
        eligible = np.flatnonzero(~outcomes.barred)
        order = eligible[np.argsort(outcomes.risk[eligible], kind="stable")]
        last = np.searchsorted(outcomes.risk[order], self._thresholds.risks, side="right") - 1
        self._expected = np.cumsum(wrong[order])[last] / np.cumsum((wrong + right)[order])[last]

    @classmethod
    def unweighted(cls, held_out: Outcomes) -> "Reweighted":
        """For rows like these. With no weights to doubt, the bound alone decides."""
        return cls(held_out, np.zeros(len(held_out)), np.ones(len(held_out)))

    @classmethod
    def by_density(cls, held_out: Outcomes, ratios: Floats) -> "Reweighted":
        """For rows whose features have moved, while they mean what they did."""
        weights, barred = ratios.clip(max=MAX_RATIO), held_out.barred | (ratios > MAX_RATIO)
        outcomes = replace(held_out, barred=barred, weights=weights)
        return cls(outcomes, weights * held_out.risk, weights * (1 - held_out.risk))

    @classmethod
    def by_class(cls, held_out: Outcomes, proba: Floats, weights: Floats) -> "Reweighted":
        """For rows whose classes are in other shares, while each class looks as it did."""
        others = (proba + 1e-12) * (np.arange(len(weights)) != held_out.predicted[:, None])
        wrong = held_out.risk * (others @ weights) / others.sum(axis=1)
        right = (1 - held_out.risk) * weights[held_out.predicted]
        return cls(replace(held_out, weights=weights[held_out.truth]), wrong, right)

    def threshold(self, max_error: float) -> float:
        """The highest risk that can be accepted, or `NOTHING`."""
        passed = self._thresholds.each_passes(max_error) & (self._expected <= _MARGIN * max_error)
        return float(self._thresholds.risks[passed].max(initial=NOTHING))
