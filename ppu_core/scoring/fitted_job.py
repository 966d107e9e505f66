"""From training data to a model, its evidence and a decision rule, and from those to scores."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.progress import Progress, portion, silent
from ppu_core.scoring.decisions.evidence import Evidence
from ppu_core.scoring.decisions.promise import Promise
from ppu_core.scoring.decisions.rule import DecisionRule
from ppu_core.scoring.decisions.shift.batch import Batch, score_batch
from ppu_core.scoring.decisions.shift.samples import checked_rows, table_keys
from ppu_core.scoring.external.predictions import ExternalPredictions
from ppu_core.scoring.external.reading import external_predictions
from ppu_core.scoring.model.preparing import (
    timed_for,
    unfilled_in,
    with_classes_of,
    without_unfilled,
)
from ppu_core.scoring.model.table_model import TableModel
from ppu_core.scoring.model.training_data import TrainingData
from ppu_core.scoring.scored_table import ScoredTable, has_label
from ppu_core.tables.parse.columns import Features
from ppu_core.tables.schema.groups import group_ids
from ppu_core.tables.schema.near_copies import Link
from ppu_core.tables.schema.new_tables import NewTable, Schema

_FIT_COST = 5  # Fitting on a row takes about as long as scoring this many.


@dataclass(frozen=True, eq=False)
class FittedJob:
    """A model, the data that it was fitted on, the evidence about it and the rule that follows.

    A saved model cannot refit. So if its rows drift, it has both `timings`: the fit that follows
    the drift under True, and the one that does not under False.
    """

    training: TrainingData
    model: TableModel
    evidence: Evidence
    rule: DecisionRule
    timings: Mapping[bool, "FittedJob"] = field(default_factory=dict)

    @classmethod
    def fit(
        cls, training: TrainingData, progress: Progress = silent, like: "FittedJob | None" = None
    ) -> "FittedJob":
        """`like` lends its members, if its training data differs only in timeline or costs."""
        if like and like.timings:
            return like.timings[bool(training.timeline)]
        return cls.of(training, TableModel.fit(training, progress, like.model if like else None))

    @classmethod
    def of(cls, training: TrainingData, model: TableModel) -> "FittedJob":
        evidence = Evidence.of(model, training)
        return cls(training, model, evidence, DecisionRule(evidence))

    @cached_property
    def for_earlier_rows(self) -> "FittedJob":
        """The latest rows say nothing about earlier ones, which all the labelled rows stand for."""
        return FittedJob.fit(replace(self.training, timeline=None), like=self)

    def score_batch(
        self,
        features: Features,
        groups: Ints,
        external: ExternalPredictions | None,
        progress: Progress,
        keys: Ints | None = None,
    ) -> Batch:
        """Score rows that no member trained on, and compare them with the labelled ones."""
        reference = self.evidence.reference
        return score_batch(
            self.model, self.training, reference, features, groups, external, progress, keys
        )

    def decide(self, table: ScoredTable, promise: Promise) -> Ints:
        """A `Reason` for each row of a table that this fit scored."""
        if table.new and table.batch:  # The batch is then the whole table.
            return self.rule.decide_batch(table.batch, promise)
        reasons, training = self.rule.decide(table.scores, promise), self.training
        if training.timeline and not self.evidence.implausible:
            earlier = np.setdiff1d(training.labelled, training.evaluation_rows)
            reasons[earlier] = self.for_earlier_rows.rule.decide(table.scores, promise)[earlier]
        if table.batch:
            reasons[table.batch_rows] = self.rule.decide_batch(table.batch, promise)
        return reasons

    def member_proba(self, table: ScoredTable, row: int) -> Floats:
        """The probabilities, (members, classes), behind a row of a table that this fit scored."""
        if table.batch and (place := table.place_in_batch(row)) is not None:
            return self.model.member_proba(table.batch.features, np.array([place]))[:, 0]
        fit = self if row in self.training.evaluation_rows else self.for_earlier_rows
        return fit.model.held_out_member_proba(self.training.features, row)

    def neighbours(self, table: ScoredTable, row: int) -> tuple[Floats, Ints]:
        """A row's distances to the nearest labelled rows, and their places in their table."""
        if table.batch and (place := table.place_in_batch(row)) is not None:
            return table.batch.novelty.neighbours(table.batch.features, place, held_out=False)
        return self.model.novelty.neighbours(self.training.features, row, held_out=True)


def score_labelled_table(
    training: TrainingData, progress: Progress, like: FittedJob | None = None
) -> tuple[FittedJob, ScoredTable]:
    """Labelled rows get their held-out scores, and any others are scored as a batch."""
    rows, batch = training.unlabelled, None
    fitted, progress = _fit_first(training, len(rows), progress, like)
    scores = fitted.model.held_out.scores
    if training.timeline:
        latest = training.timeline.latest
        scores = fitted.for_earlier_rows.model.held_out.scores.with_rows(latest, scores, latest)
    if len(rows):
        features, external = training.features.take(rows), training.external_at(rows)
        batch = fitted.score_batch(features, training.groups[rows], external, progress)
        scores = scores.with_rows(rows, batch.scores)
    return fitted, ScoredTable(training.source, scores, training.external, batch, rows)


def score_new_table(
    training: TrainingData, frame: pd.DataFrame, progress: Progress, fitted: FittedJob | None = None
) -> tuple[FittedJob, ScoredTable]:
    """An earlier fit of `training` is kept, unless the rows need other classes or columns."""
    adapted = with_classes_of(training, frame)
    schema = fitted.model.schema if fitted and adapted is training else Schema.of(adapted.table)
    new = schema.parse(frame)
    labels, model = adapted.table.labels, adapted.external_model
    external = external_predictions(new.source, adapted.job, labels, model)
    keys = table_keys(frame, new.features, training.job.random_state)
    if unfilled := unfilled_in(adapted, new.features):
        adapted = without_unfilled(adapted, unfilled, new.source, 0)
        new = replace(new, features=new.features.without(unfilled))
    fitted = fitted if adapted is training else None
    checked, labelled = checked_rows(keys, has_label(new), frame.shape[1])
    adapted = timed_for(adapted, new.features.take(checked))
    if fitted is None or adapted is not training:
        fitted, progress = _fit_first(adapted, len(frame), progress, fitted)
    groups = _groups_among(new, checked, adapted.link)
    batch = fitted.score_batch(new.features, groups, external, progress, keys)
    return fitted, ScoredTable(
        new.source, batch.scores, external, batch, np.arange(len(frame)), new, labelled
    )


def _groups_among(new: NewTable, rows: Ints, link: Link | None) -> Ints:
    """A group id per row. Only `rows` are searched, since no check looks at the others."""
    named = None if new.column_groups is None else pd.factorize(new.column_groups[rows])[0]
    groups = np.arange(new.features.n_rows) + len(rows)
    groups[rows] = group_ids(new.features.take(rows), named, link)
    return groups


def _fit_first(
    training: TrainingData, n_scored: int, progress: Progress, like: FittedJob | None = None
) -> tuple[FittedJob, Progress]:
    """The fit, and the progress that is left for scoring."""
    fitting = _FIT_COST * len(training.labelled)
    midway = fitting / (fitting + n_scored)
    return FittedJob.fit(training, portion(progress, 0, midway), like), portion(progress, midway, 1)
