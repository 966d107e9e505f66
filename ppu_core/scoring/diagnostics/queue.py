"""The rows most worth a look, when one class matters and time is short."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.errors import InputError
from ppu_core.scoring.decisions.outcomes import Outcomes
from ppu_core.scoring.decisions.reasons import Reason
from ppu_core.scoring.diagnostics.performance import Estimate
from ppu_core.scoring.external.reading import class_codes
from ppu_core.scoring.job import Job
from ppu_core.scoring.scored_table import stated_proba

if TYPE_CHECKING:
    from ppu_core.scoring.report import Report

UNSURE_RISK = 0.25
_DOUBTS = (
    Reason.DISAGREEMENT,
    Reason.MISFIT,
    Reason.NOVELTY,
    Reason.NO_COUNTERPART,
    Reason.OTHER_UNIT,
    Reason.UNLIKE_TABLE,
)

_MIN_EVALUATION_ROWS = 20


@dataclass(frozen=True)
class Queue:
    """The rows that are likeliest to be of one class. `Report.queue` makes one.

    Attributes
    ----------
    focus : str
        The class.
    rows : DataFrame
        The rows with their results, the likeliest first, and their `ppu_rank`. `ppu_unsure` marks
        a risk of 25% or more, members that disagree, or an unfamiliar row.
    places : ndarray of shape (rows,)
        Where each is in the scored table.
    precision, recall : Estimate
        The expected share of these rows that are of the class, and of the class that is among
        them. Each has a `value`, and a 90% interval from `low` to `high`.
    """

    focus: str
    rows: pd.DataFrame
    places: Ints
    precision: Estimate
    recall: Estimate

    def summary(self) -> str:
        """What to expect of the rows, in a few sentences."""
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


def build_queue(report: "Report", job: Job) -> Queue:
    """The job's `budget` of rows that are likeliest to be of its `focus` class."""
    if job.focus is None:
        raise InputError("Name the class that matters as the focus.")
    [label] = class_codes([job.focus], report.training.table.labels, "The focus")
    chances = report.table.proba[:, label]
    places = np.argsort(-chances, kind="stable")[: job.budget]
    unsure = np.isin(report.reasons[places], _DOUBTS) | (
        report.table.scores.risk[places] >= UNSURE_RISK
    )
    rows = report.some_rows(places).assign(
        ppu_rank=np.arange(1, len(places) + 1), ppu_unsure=unsure
    )
    held_out = _comparable_outcomes(report)
    theirs = stated_proba(report.fitted.model.held_out.scores, report.training.external)
    precision, recall = expectations(
        held_out, theirs[held_out.rows, label], label, chances[places[-1]]
    )
    return Queue(report.class_names[label], rows, places, precision, recall)


def _comparable_outcomes(report: "Report") -> Outcomes:
    """The held-out rows as they stand for the scored ones; none if they cannot."""
    evidence, batch = report.fitted.evidence, report.table.batch
    if evidence.implausible:
        return evidence.outcomes[np.arange(0)]
    return batch.adjustment.likeliest_evidence(evidence.outcomes) if batch else evidence.outcomes


def expectations(
    held_out: Outcomes, chances: Floats, label: int, lowest: float
) -> tuple[Estimate, Estimate]:
    """Precision and recall of held-out rows whose `chances` would put them in the queue."""
    enough = np.sort(chances)[-_MIN_EVALUATION_ROWS:].min(initial=lowest)
    hits = held_out.truth == label
    # A very short queue borrows the next few rows for its precision, which errs on the low side.
    near_top = chances >= enough
    return (
        Estimate.of(held_out[near_top], hits[near_top]),
        Estimate.of(held_out[hits], chances[hits] >= lowest),
    )
