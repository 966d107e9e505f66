"""What a shift does to the decisions: one rule per table, which can only tighten them."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ppu_core.scoring.decisions.outcomes import Outcomes
from ppu_core.scoring.decisions.promise import Promise
from ppu_core.scoring.decisions.shift.class_mix import ClassMix
from ppu_core.scoring.decisions.shift.columns import ColumnShift
from ppu_core.scoring.decisions.shift.reweighting import Reweighted
from ppu_core.scoring.decisions.weighted_risk import NOTHING, Threshold

MIN_CHECKED_ROWS = 50
SLIGHT_AUROC = 0.65


class Stop(Enum):
    """Why no row of a table can be accepted."""

    OTHER_UNIT = auto()
    NO_OVERLAP = auto()
    FARTHER = auto()
    CONTRADICTED = auto()
    TOO_FEW_TO_ADJUST = auto()


class Sign(Enum):
    """Where a shift shows if it shows in no single column."""

    COMBINATION = auto()
    DISTANCE = auto()
    CONFIDENCE = auto()


@dataclass(frozen=True, eq=False)
class Adjustment:
    """What the checks found in the rows to score, which count as `size` independent ones.

    `moved` holds the columns that moved and matter, and `set_aside` those that hardly do. `auroc`
    is set if a classifier can tell these rows from the labelled ones, and `class_mix` if a change
    in it accounts for the difference. `evidence` is the held-out rows, reweighted once for each
    explanation, the likelier first. `rescored` is the same rows without what was set aside.
    """

    size: float
    moved: tuple[ColumnShift, ...]
    set_aside: tuple[ColumnShift, ...] = ()
    class_mix: ClassMix | None = None
    auroc: float | None = None
    sign: Sign = Sign.COMBINATION
    stop: Stop | None = None
    evidence: tuple[Reweighted, ...] = ()
    rescored: Reweighted | None = None

    @property
    def is_shifted(self) -> bool:
        return self.stop is not None or bool(self.evidence)

    @property
    def is_too_small(self) -> bool:
        return self.size < MIN_CHECKED_ROWS

    def likeliest_evidence(self, unshifted: Outcomes) -> Outcomes:
        """Rows to estimate from: none after a large shift, whose weights are too rough."""
        if self.stop or (not self.class_mix and (self.auroc or 0) > SLIGHT_AUROC):
            return unshifted[np.arange(0)]
        return self.evidence[0].outcomes if self.evidence else unshifted

    def baseline(self, promise: Promise, usual: Threshold) -> Threshold:
        """The `usual` threshold, as far as it holds without what was set aside."""
        return self.rescored.tighten(usual, promise) if self.rescored else usual

    def threshold(self, promise: Promise, usual: Threshold) -> Threshold:
        """The lowest that any explanation allows, and never above the `baseline`."""
        if self.stop:
            return usual.at_most(NOTHING)
        threshold = self.baseline(promise, usual)
        for reweighted in self.evidence:
            threshold = reweighted.tighten(threshold, promise)
        return threshold
