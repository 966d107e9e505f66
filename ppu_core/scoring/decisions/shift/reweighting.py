"""The held-out rows, weighted to stand for a shifted table, and the threshold that they allow."""

from dataclasses import replace

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.scoring.decisions.last_result import LastResult
from ppu_core.scoring.decisions.outcomes import Outcomes
from ppu_core.scoring.decisions.promise import Promise
from ppu_core.scoring.decisions.threshold import Thresholds
from ppu_core.scoring.decisions.weighted_risk import NOTHING, Threshold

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
        self.outcomes, self._wrong, self._right = outcomes, wrong, right
        self._plan = LastResult[tuple[Thresholds, Floats]]()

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

    def tighten(self, threshold: Threshold, promise: Promise) -> Threshold:
        """The threshold, lowered as far as these rows demand."""
        weights, confidence = threshold.class_weights, promise.confidence
        thresholds, expected = self._plan.get(
            (weights.tobytes(), confidence), lambda: self._candidates(weights, confidence)
        )
        passed = thresholds.each_passes(promise) & (expected <= _MARGIN * promise.max_error)
        return threshold.at_most(float(thresholds.values[passed].max(initial=NOTHING)))

    def _candidates(self, class_weights: Floats, confidence: float) -> tuple[Thresholds, Floats]:
        """The thresholds, and the error that is expected under each."""
        numbered = replace(self.outcomes, rows=np.arange(len(self.outcomes)))
        thresholds = Thresholds(numbered, class_weights, confidence)
        order, last = thresholds.ranked.rows, thresholds.last
        wrong, right = (np.cumsum(each[order])[last] for each in (self._wrong, self._right))
        return thresholds, wrong / (wrong + right)
