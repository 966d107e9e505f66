"""Accept or review: the one place where scores and evidence become decisions."""

from functools import partial

import numpy as np

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.measures.trust import MISFIT, UNFAMILIAR, UNSTABLE, trust_states
from ppu_core.scoring.decisions.class_weights import plan_class_weights
from ppu_core.scoring.decisions.evidence import Evidence
from ppu_core.scoring.decisions.last_result import LastResult
from ppu_core.scoring.decisions.promise import Promise
from ppu_core.scoring.decisions.reasons import Reason
from ppu_core.scoring.decisions.shift.adjustment import Stop
from ppu_core.scoring.decisions.shift.batch import Batch
from ppu_core.scoring.decisions.threshold import Thresholds
from ppu_core.scoring.decisions.weighted_risk import NOTHING, Threshold, weighted_risk
from ppu_core.scoring.model.novelty import NO_COLUMN
from ppu_core.scoring.model.scores import Scores


class DecisionRule:
    """What the evidence allows at any error rate. It needs no model and no table."""

    def __init__(self, evidence: Evidence) -> None:
        self._outcomes, self._is_void = evidence.outcomes, bool(evidence.implausible)
        self._plan = LastResult[tuple[Floats, Thresholds]]()
        self._value = LastResult[float]()

    def plan(self, promise: Promise) -> tuple[Floats, Thresholds]:
        """The class weights and the candidate thresholds, which every error rate shares."""

        def make() -> tuple[Floats, Thresholds]:
            weights = plan_class_weights(self._outcomes, promise)
            return weights, Thresholds(self._outcomes, weights, promise.confidence)

        return self._plan.get((promise.confidence, promise.max_missed), make)

    def threshold(self, promise: Promise, batch: Batch | None = None) -> Threshold:
        """What to accept in the batch, or in rows like the labelled ones."""
        weights, thresholds = self.plan(promise)
        search = partial(thresholds.at, promise)
        usual = Threshold(weights, NOTHING if self._is_void else self._value.get(promise, search))
        return batch.adjustment.threshold(promise, usual) if batch else usual

    def decide(self, scores: Scores, promise: Promise) -> Ints:
        """A `Reason` for each row, if the rows are like the labelled ones."""
        if self._is_void:
            return np.full(len(scores.risk), Reason.IMPLAUSIBLE)
        return _reasons(scores, self.threshold(promise).admits(scores), promise.max_error)

    def decide_batch(self, batch: Batch, promise: Promise) -> Ints:
        """The same for a batch, tightened by what its comparison with the labelled rows found."""
        if self._is_void:
            return self.decide(batch.scores, promise)
        scores, adjustment, usual = batch.scores, batch.adjustment, self.threshold(promise)
        if adjustment.stop:
            # The other reasons rest on scores that mean little here, but an odd value is a fact.
            whole = Reason.OTHER_UNIT if adjustment.stop is Stop.OTHER_UNIT else Reason.UNLIKE_TABLE
            return np.where(
                scores.far & (scores.unusual_column != NO_COLUMN), Reason.NOVELTY, whole
            )
        risks = weighted_risk(scores, usual.class_weights)
        admitted = risks <= adjustment.baseline(promise, usual).value
        reasons = _reasons(scores, admitted, promise.max_error)
        causes = {
            Reason.NO_COUNTERPART: batch.no_counterpart,
            Reason.SHIFT: risks > adjustment.threshold(promise, usual).value,
        }
        return np.where(reasons == Reason.ACCEPTED, _first_cause(causes), reasons)


def _reasons(scores: Scores, admitted: Bools, max_error: float) -> Ints:
    risky = ~admitted
    states = trust_states(risky, scores.disagree, scores.misfit, scores.novelty, scores.far)
    causes = {
        Reason.NOVELTY: states == UNFAMILIAR,
        Reason.MISFIT: states == MISFIT,
        Reason.DISAGREEMENT: states == UNSTABLE,
        # A risk under the rate is not the row's fault: the evidence is too thin.
        Reason.OVERLAP: risky & (scores.risk >= max_error),
        Reason.SMALL_CLASS: scores.may_be_small_class,
        Reason.UNPROVEN: risky,
    }
    return _first_cause(causes)


def _first_cause(causes: dict[Reason, Bools]) -> Ints:
    return np.select(list(causes.values()), list(causes), Reason.ACCEPTED)
