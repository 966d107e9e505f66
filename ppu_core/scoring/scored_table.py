"""A table's rows with their scores, before any error rate is chosen."""

from dataclasses import dataclass, replace

import numpy as np

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.scoring.decisions.outcomes import Outcomes
from ppu_core.scoring.decisions.shift.batch import Batch
from ppu_core.scoring.external.predictions import ExternalPredictions
from ppu_core.scoring.model.scores import Scores
from ppu_core.tables.parse.table import ParsedTable
from ppu_core.tables.schema.labels import NO_LABEL
from ppu_core.tables.schema.new_tables import NewTable


@dataclass(frozen=True, eq=False)
class ScoredTable:
    """`source` is the table that was scored: the labelled one if `new` is None.

    `batch` is its rows that no member trained on, which lie at `batch_rows`: all of a new table,
    or else those without a label. They are checked and decided together.

    `checked` are the new rows whose labels count, if not all do: a very large table's are sampled.
    If these rows are only a part of a new table, `whole_outcomes` are those of that table.
    """

    source: ParsedTable
    scores: Scores
    external: ExternalPredictions | None
    batch: Batch | None
    batch_rows: Ints
    new: NewTable | None = None
    checked: Ints | None = None
    whole_outcomes: Outcomes | None = None

    @property
    def proba(self) -> Floats:
        """(rows, classes): another model's probabilities if it gave any, and else ours."""
        return stated_proba(self.scores, self.external)

    @property
    def newly_labelled(self) -> Bools:
        """Whether each row is one of a new table, and has a label."""
        return has_label(self.new) if self.new else np.zeros(len(self.scores.risk), bool)

    @property
    def is_shifted(self) -> bool:
        """Whether the rows to score were found to differ from the labelled ones."""
        return self.batch is not None and self.batch.adjustment.is_shifted

    def place_in_batch(self, row: int) -> int | None:
        """None for a row that was trained on."""
        places = np.flatnonzero(self.batch_rows == row)
        return int(places[0]) if len(places) else None

    def new_outcomes(self) -> Outcomes | None:
        """How the predictions turned out, if this is a new table with labels."""
        if self.whole_outcomes is not None:
            return self.whole_outcomes
        if self.batch is None or self.new is None or self.new.labels is None:
            return None
        labelled = np.flatnonzero(has_label(self.new)) if self.checked is None else self.checked
        found = Outcomes.of(self.scores, labelled, self.new.labels, self.batch.groups)
        return replace(found, barred=found.barred | self.batch.no_counterpart[labelled])


def has_label(new: NewTable) -> Bools:
    """Whether each row of a new table has a label."""
    return np.zeros(new.features.n_rows, bool) if new.labels is None else new.labels != NO_LABEL


def stated_proba(scores: Scores, external: ExternalPredictions | None) -> Floats:
    """The probabilities of whichever model made the predictions, or ours if it gave none."""
    return scores.proba if external is None or external.proba is None else external.proba
