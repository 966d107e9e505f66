"""The rows most worth a look, when one class matters and time is short."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Floats, Ints
from ppu_core.measures.evaluation.risk_coverage import clopper_pearson_interval
from ppu_core.scoring.decisions.outcomes import Outcomes

UNSURE_RISK = 0.25

_MIN_EVALUATION_ROWS = 20


@dataclass(frozen=True)
class Estimate:
    """A share, with its 90% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, among: Outcomes, flags: np.ndarray) -> "Estimate":
        share = among.share(flags)
        low, high = clopper_pearson_interval(np.array(share), np.array(among.effective_size))
        return cls(share, float(low), float(high))

    def __str__(self) -> str:
        if np.isnan(self.value):
            return "unknown"
        return f"{self.value:.0%} ({self.low:.0%} to {self.high:.0%})"


@dataclass(frozen=True)
class Queue:
    """`rows` are in the order worth looking at, and `places` says where each is in the table.

    `ppu_unsure` marks a risk of `UNSURE_RISK` or more, disagreeing models, or an unfamiliar row.
    """

    focus: str
    rows: pd.DataFrame
    places: Ints
    precision: Estimate
    recall: Estimate

    def summary(self) -> str:
        text = (
            f"Of these {len(self.rows):,} rows, expect {self.precision} to be '{self.focus}'. "
            f"That finds {self.recall} of all '{self.focus}' rows."
        )
        if np.isnan(self.precision.value):
            text = (
                f"These {len(self.rows):,} rows look likeliest to be '{self.focus}'. The labelled "
                "rows cannot say how many are; see the cautions."
            )
        if unsure := self.rows.ppu_unsure.sum():
            text += (
                f" The model is unsure about {unsure:,} of them: the risk is {UNSURE_RISK:.0%} or "
                "more, the members disagree, or the row is unfamiliar."
            )
        return text


def expectations(
    judged: Outcomes, chances: Floats, label: int, lowest: float
) -> tuple[Estimate, Estimate]:
    """Precision and recall of held-out rows whose `chances` would put them in the queue."""
    enough = np.sort(chances)[-_MIN_EVALUATION_ROWS:].min(initial=lowest)
    hits = judged.truth == label
    # A very short queue borrows the next few rows for its precision, which errs on the low side.
    near_top = chances >= enough
    return (
        Estimate.of(judged[near_top], hits[near_top]),
        Estimate.of(judged[hits], chances[hits] >= lowest),
    )
