"""Why a row goes to review, as a code and in words."""

from collections.abc import Collection, Sequence
from enum import IntEnum, auto

import numpy as np

from ppu_core.base.arrays import Ints
from ppu_core.measures.trust import MISFIT, NOISY, STATES, UNFAMILIAR, UNSTABLE
from ppu_core.scoring.model.novelty import NO_COLUMN


class Reason(IntEnum):
    """Why a row goes to review."""

    ACCEPTED = 0
    OVERLAP = auto()
    DISAGREEMENT = auto()
    MISFIT = auto()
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
    Reason.MISFIT: f"{STATES[MISFIT].reason}; try a more flexible one",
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


def in_words(
    reasons: Ints, unusual_column: Ints, features: Sequence[str], withheld: Collection[str] = ()
) -> tuple[list[str], Ints]:
    """The phrases that reasons can have, and each row's place among them.

    `features` has each feature's column. One that is `withheld` is not named.
    """
    phrases = [_WORDING[reason] for reason in Reason]
    unfamiliar = STATES[UNFAMILIAR].reason
    phrases += [unfamiliar if name in withheld else f"{unfamiliar} in {name}" for name in features]
    named = (reasons == Reason.NOVELTY) & (unusual_column != NO_COLUMN)
    return phrases, np.where(named, len(Reason) + unusual_column, reasons)
