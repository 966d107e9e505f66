"""Labels that the model doubts, and the rows that are likeliest to be mislabelled."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.wording import counted, listed
from ppu_core.scoring.job import BUDGET
from ppu_core.scoring.model.small_classes import MIN_PROTECTED
from ppu_core.tables.names import match_names
from ppu_core.tables.schema.labels import NO_LABEL, UNSEEN_LABEL

if TYPE_CHECKING:
    from ppu_core.scoring.report import Report

MIN_ODDS = 3


@dataclass(frozen=True, eq=False, repr=False)
class Suspects:
    """Rows whose label may be wrong, the most doubted first. `Report.suspect_labels` lists them.

    Attributes
    ----------
    rows : DataFrame
        The rows with their results, and `ppu_suggested_label`.
    places : ndarray of shape (rows,)
        Where each is in the scored table.
    n_found : int
        How many rows are suspect, listed or not.
    n_labelled : int
        How many rows have a label.
    unfamiliar : list of str
        The labels in the list that training saw too seldom for the model to learn them.
    """

    rows: pd.DataFrame
    places: Ints
    n_found: int
    n_labelled: int
    unfamiliar: list[str]

    def __repr__(self) -> str:
        return f"<Suspects: {self.summary()}>"

    def summary(self) -> str:
        """How many labels are suspect and what that means, in a few sentences."""
        if not self.n_labelled:
            return "This table has no labels to check."
        cut = f" The list has the {len(self.rows):,} most doubted."
        return finding(self) + cut * (len(self.rows) < self.n_found)


def finding(suspects: Suspects) -> str:
    """The summary, for a reader who is shown no list."""
    text = (
        f"In {f'{suspects.n_found:,}' if suspects.n_found else 'none'} of "
        f"{counted(suspects.n_labelled, 'labelled row')}, models that did not train on the row "
        f"find another class at least {MIN_ODDS} times as likely as its label."
    )
    if suspects.n_found:
        text += " An unusual row with a correct label looks the same, so check each at its source."
    if suspects.unfamiliar:
        text += (
            f" Rows labelled {listed(suspects.unfamiliar, 3)} may be here only because training "
            f"had fewer than {MIN_PROTECTED} of them."
        )
    return text


def given_labels(report: "Report") -> Ints | None:
    """The scored rows' labels as class codes, or None if their table lacks the target column."""
    table = report.table
    if table.new is None:
        return report.training.y
    if table.new.labels is not None:
        return table.new.labels
    # A blank target still gets the column, so that all parts of one file get the same columns.
    has_target = match_names([report.fitted.model.schema.target], table.source.names)
    return np.full(len(table.scores.risk), NO_LABEL) if has_target else None


def label_doubt(proba: Floats, labels: Ints) -> Floats:
    """The probability of all classes but the label: 1 for an unseen label, and NaN for none."""
    of_label = np.where(labels >= 0, proba[np.arange(len(labels)), labels.clip(0)], 0)
    return np.where(labels == NO_LABEL, np.nan, (1 - of_label).clip(0, 1))


def find_suspects(report: "Report", budget: int) -> Suspects:
    """Our own probabilities judge the labels, since another model may have trained on them."""
    budget, proba, labels = BUDGET.check(budget), report.table.scores.proba, given_labels(report)
    labels = np.full(len(proba), NO_LABEL) if labels is None else labels
    doubt = label_doubt(proba, labels)
    found = np.flatnonzero(proba.max(axis=1) >= MIN_ODDS * (1 - doubt))
    places = found[np.argsort(-doubt[found], kind="stable")[:budget]]
    suggested = report.fitted.model.schema.labels.spell(proba[places].argmax(axis=1))
    counts, theirs = report.training.table.labels.counts, np.unique(labels[places])
    unfamiliar = [report.class_names[c] for c in theirs[theirs >= 0] if counts[c] < MIN_PROTECTED]
    if report.table.new and UNSEEN_LABEL in theirs:
        unfamiliar += report.table.new.unknown_classes
    rows = report.some_rows(places).assign(ppu_suggested_label=suggested)
    return Suspects(rows, places, len(found), int((labels != NO_LABEL).sum()), unfamiliar)
