"""Accept or review, and why: the one place where scores and findings become decisions."""

from collections.abc import Sequence
from enum import IntEnum, auto

import numpy as np

from ppu_core.base.arrays import Bools, Ints
from ppu_core.measures.trust import NOISY, STATES, UNFAMILIAR, UNSTABLE, trust_states
from ppu_core.scoring.decisions.shift.adjustment import Stop
from ppu_core.scoring.decisions.shift.batch import Batch
from ppu_core.scoring.model.novelty import NO_COLUMN
from ppu_core.scoring.model.scores import Scores


class Reason(IntEnum):
    """Why a row goes to review."""

    ACCEPTED = 0
    OVERLAP = auto()
    DISAGREEMENT = auto()
    NOVELTY = auto()
    UNPROVEN = auto()
    SMALL_CLASS = auto()
    NO_COUNTERPART = auto()
    SHIFT = auto()
    OTHER_UNIT = auto()
    UNLIKE_TABLE = auto()
    IMPLAUSIBLE = auto()
    BROKEN_RATE = auto()


_WORDING = {
    Reason.ACCEPTED: "",
    Reason.OVERLAP: STATES[NOISY].reason,
    Reason.DISAGREEMENT: STATES[UNSTABLE].reason,
    Reason.NOVELTY: f"{STATES[UNFAMILIAR].reason} in its combination of values",
    Reason.UNPROVEN: "the labelled rows cannot prove your error rate",
    Reason.SMALL_CLASS: "it may belong to a class with very few labelled rows",
    Reason.NO_COUNTERPART: "rows like it are common here and rare among the labelled ones",
    Reason.SHIFT: "after the shift, the labelled rows cannot prove your error rate",
    Reason.OTHER_UNIT: "a column of this table is on another scale than in training",
    Reason.UNLIKE_TABLE: "this table has shifted too far from the labelled rows",
    Reason.IMPLAUSIBLE: "your model does implausibly well on the labelled rows",
    Reason.BROKEN_RATE: "this table's own labels break your error rate",
}


def decide(scores: Scores, threshold: float, max_error: float) -> Ints:
    """A `Reason` for each row, if the rows are like the labelled ones."""
    risky = scores.risk > threshold
    states = trust_states(risky, scores.disagree, scores.novelty, scores.far)
    causes = {
        Reason.NOVELTY: states == UNFAMILIAR,
        Reason.DISAGREEMENT: states == UNSTABLE,
        # A risk under the rate is not the row's fault: the evidence is too thin.
        Reason.OVERLAP: risky & (scores.risk >= max_error),
        Reason.SMALL_CLASS: scores.may_be_small_class,
        Reason.UNPROVEN: risky,
    }
    return _first_cause(causes)


def decide_batch(batch: Batch, threshold: float, max_error: float) -> Ints:
    """As `decide` with the unshifted `threshold`, and then tightened by the adjustment."""
    adjustment = batch.adjustment
    reasons = decide(batch.scores, adjustment.baseline(max_error, threshold), max_error)
    if adjustment.stop:
        # The other reasons rest on scores that mean little here, but an odd value is a fact.
        whole = Reason.OTHER_UNIT if adjustment.stop is Stop.OTHER_UNIT else Reason.UNLIKE_TABLE
        odd_value = batch.scores.far & (batch.scores.odd_column != NO_COLUMN)
        return np.where(odd_value, Reason.NOVELTY, whole)
    causes = {
        Reason.NO_COUNTERPART: batch.no_counterpart,
        Reason.SHIFT: batch.scores.risk > adjustment.threshold(max_error, threshold),
    }
    return np.where(reasons == Reason.ACCEPTED, _first_cause(causes), reasons)


def _first_cause(causes: dict[Reason, Bools]) -> Ints:
    return np.select(list(causes.values()), list(causes), Reason.ACCEPTED)


def in_words(reasons: Ints, odd_column: Ints, features: Sequence[str]) -> tuple[list[str], Ints]:
    """The phrases that reasons can have, and each row's place among them."""
    phrases = [_WORDING[reason] for reason in Reason]
    phrases += [f"{STATES[UNFAMILIAR].reason} in {name}" for name in features]
    named = (reasons == Reason.NOVELTY) & (odd_column != NO_COLUMN)
    return phrases, np.where(named, len(Reason) + odd_column, reasons)
