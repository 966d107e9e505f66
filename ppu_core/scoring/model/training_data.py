"""A labelled table under a job: its features, its labels, and which of its rows are related."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ppu_core.base.arrays import Ints
from ppu_core.base.errors import InputError
from ppu_core.measures.data_gap import MAX_ROWS
from ppu_core.scoring.external.model import ExternalModel
from ppu_core.scoring.external.predictions import ExternalPredictions
from ppu_core.scoring.job import Job
from ppu_core.scoring.model.timeline import Timeline
from ppu_core.scoring.output.provenance import TableFacts
from ppu_core.tables.parse.columns import Features
from ppu_core.tables.parse.table import ParsedTable
from ppu_core.tables.schema.near_copies import Link
from ppu_core.tables.schema.preparing import LabelledTable


@dataclass(frozen=True, eq=False)
class TrainingData:
    """Everything that is settled before the fit.

    `groups` has an id per row, shared by rows that are not independent. `link` is what makes rows
    near copies, if any are. `external` holds another model's predictions, if the job judges one.
    `unfilled` names the features that were dropped because the rows to score do not have them yet.
    `drift` is a timeline that was found rather than named, and `timeline` is the one in use.

    A saved model has only `TableFacts` for its `origin`, and features for the `sample` alone.
    """

    origin: ParsedTable | TableFacts
    job: Job
    table: LabelledTable
    groups: Ints
    link: Link | None
    external_model: ExternalModel | None
    external: ExternalPredictions | None
    timeline: Timeline | None = None
    drift: Timeline | None = None
    unfilled: tuple[str, ...] = ()
    saved_sample: Ints | None = None

    @property
    def is_saved(self) -> bool:
        return isinstance(self.origin, TableFacts)

    @property
    def source(self) -> ParsedTable:
        if isinstance(self.origin, TableFacts):
            raise InputError(
                "That needs the labelled table, which a saved model does not hold. Fit again."
            )
        return self.origin

    @property
    def facts(self) -> TableFacts:
        origin = self.origin
        return origin if isinstance(origin, TableFacts) else TableFacts.of(origin.frame)

    @property
    def features(self) -> Features:
        """Of every row, which a saved model does not have."""
        assert not self.is_saved
        return self.table.features

    @cached_property
    def sample(self) -> Ints:
        """The labelled rows that new ones are compared with, in order."""
        if self.saved_sample is not None:
            return self.saved_sample
        rng = np.random.default_rng(self.job.random_state)
        return np.sort(rng.permutation(self.labelled)[:MAX_ROWS])

    def sampled(self, rows: Ints | None = None) -> Features:
        """The features of the `sample`, or of these rows of it."""
        rows = self.sample if rows is None else rows
        places = np.searchsorted(self.sample, rows) if self.is_saved else rows
        return self.table.features.take(places)

    def to_save(self, sampled: Features) -> "TrainingData":
        """Without the table's cells, and with the `sampled` features in the place of all."""
        table = replace(self.table, features=sampled, column_groups=None)
        return replace(self, origin=self.facts, table=table, saved_sample=self.sample)

    @property
    def y(self) -> Ints:
        """Each row's class code, which is negative if it has no label."""
        return self.table.labels.codes

    @property
    def evaluation_rows(self) -> Ints:
        """The rows whose held-out predictions are the evidence: with a timeline, the latest."""
        return self.timeline.latest if self.timeline else self.labelled

    def external_at(self, rows: Ints) -> ExternalPredictions | None:
        return self.external and self.external[rows]

    @property
    def labelled(self) -> Ints:
        return np.flatnonzero(self.table.labels.labelled)

    @property
    def unlabelled(self) -> Ints:
        return np.flatnonzero(~self.table.labels.labelled)

    @property
    def n_classes(self) -> int:
        return len(self.table.labels.classes)

    @property
    def time(self) -> str | None:
        return self.timeline.name if self.timeline else None

    @property
    def group_column(self) -> str | None:
        return next((entry.name for entry in self.table.profile if entry.role == "group"), None)
