"""Accept or review: the one place where scores and evidence become decisions."""

import numpy as np

from ppu_core.base.arrays import Bools, Ints
from ppu_core.measures.trust import MISFIT, UNFAMILIAR, UNSTABLE, trust_states
from ppu_core.scoring.decisions.evidence import Evidence
from ppu_core.scoring.decisions.reasons import Reason
from ppu_core.scoring.decisions.shift.adjustment import Stop
from ppu_core.scoring.decisions.shift.batch import Batch
from ppu_core.scoring.decisions.threshold import NOTHING, Thresholds
from ppu_core.scoring.model.novelty import NO_COLUMN
from ppu_core.scoring.model.scores import Scores


class DecisionRule:
    """What the evidence allows at any error rate. It needs no model and no table."""

    def __init__(self, evidence: Evidence) -> None:
        self._thresholds, self._is_void = Thresholds(evidence.outcomes), bool(evidence.implausible)

    def threshold(self, max_error: float, batch: Batch | None = None) -> float:
        """The highest risk to accept, or `NOTHING`: in the batch, or in rows like the labelled."""
        usual = NOTHING if self._is_void else self._thresholds.at(max_error)
        return batch.adjustment.threshold(max_error, usual) if batch else usual

    def decide(self, scores: Scores, max_error: float) -> Ints:
        """A `Reason` for each row, if the rows are like the labelled ones."""
        if self._is_void:
            return np.full(len(scores.risk), Reason.IMPLAUSIBLE)
        return _by_threshold(scores, self.threshold(max_error), max_error)

    def decide_batch(self, batch: Batch, max_error: float) -> Ints:
        """The same for a batch, tightened by what its comparison with the labelled rows found."""
        if self._is_void:
            return self.decide(batch.scores, max_error)
        scores, adjustment, usual = batch.scores, batch.adjustment, self.threshold(max_error)
        if adjustment.stop:
            # The other reasons rest on scores that mean little here, but an odd value is a fact.
            whole = Reason.OTHER_UNIT if adjustment.stop is Stop.OTHER_UNIT else Reason.UNLIKE_TABLE
            return np.where(
                scores.far & (scores.unusual_column != NO_COLUMN), Reason.NOVELTY, whole
            )
        reasons = _by_threshold(scores, adjustment.baseline(max_error, usual), max_error)
        causes = {
            Reason.NO_COUNTERPART: batch.no_counterpart,
            Reason.SHIFT: scores.risk > adjustment.threshold(max_error, usual),
        }
        return np.where(reasons == Reason.ACCEPTED, _first_cause(causes), reasons)


def _by_threshold(scores: Scores, threshold: float, max_error: float) -> Ints:
    risky = scores.risk > threshold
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
