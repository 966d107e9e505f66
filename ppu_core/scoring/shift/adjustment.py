"""What a shift does to the decisions: one rule per table, which can only tighten them."""

from dataclasses import dataclass
from enum import Enum, auto

from ppu_core.scoring.shift.class_mix import ClassMix
from ppu_core.scoring.shift.columns import ColumnShift
from ppu_core.scoring.shift.reweighting import Reweighted
from ppu_core.scoring.threshold import NOTHING

MIN_CHECKED_ROWS = 50


class Stop(Enum):
    """Why no row of a table can be accepted."""

    OTHER_UNIT = auto()
    NO_OVERLAP = auto()
    FARTHER = auto()
    TOO_FEW_TO_ADJUST = auto()


class Sign(Enum):
    """Where a shift shows if it shows in no single column."""

    COMBINATION = auto()
    DISTANCE = auto()
    CONFIDENCE = auto()


@dataclass(frozen=True, eq=False)
class Adjustment:
    """What the checks found in the rows to score, which count as `size` independent ones.

    `set_aside` names columns that moved and hardly matter, and `moved` holds the others that
    moved. `auroc` is set if a classifier can tell these rows from the labelled ones. `evidence`
    is the held-out rows, reweighted once for each explanation of the difference.
    """

    size: float
    set_aside: tuple[str, ...]
    moved: tuple[ColumnShift, ...]
    class_mix: ClassMix | None
    auroc: float | None = None
    sign: Sign = Sign.COMBINATION
    stop: Stop | None = None
    evidence: tuple[Reweighted, ...] = ()

    @property
    def is_shifted(self) -> bool:
        return self.stop is not None or bool(self.evidence)

    @property
    def is_too_small(self) -> bool:
        return self.size < MIN_CHECKED_ROWS

    def threshold(self, max_error: float, unshifted: float) -> float:
        """The lowest that any explanation allows, and never above the `unshifted` one."""
        if self.stop:
            return NOTHING
        return min([unshifted, *(each.threshold(max_error) for each in self.evidence)])
