"""A scored table: its rows, and the evidence behind their decisions."""

import warnings
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.declarations import AUTO
from ppu_core.base.errors import InputError, ScoringWarning
from ppu_core.base.progress import Progress, portion, silent
from ppu_core.models.stacked.base_models import BLEND_PARTS
from ppu_core.scoring.decisions.outcomes import Outcomes
from ppu_core.scoring.decisions.reasons import Reason, decide, decide_batch
from ppu_core.scoring.decisions.shift.batch import Batch, score_batch
from ppu_core.scoring.decisions.threshold import OFFERED_RATES
from ppu_core.scoring.diagnostics.cautions import Caution, find_cautions, shift_text
from ppu_core.scoring.diagnostics.performance import Evidence
from ppu_core.scoring.diagnostics.queue import UNSURE_RISK, Queue, expectations
from ppu_core.scoring.diagnostics.slices import Breakdown
from ppu_core.scoring.external.predictions import ExternalPredictions
from ppu_core.scoring.external.reading import class_codes, external_predictions, with_its_classes
from ppu_core.scoring.job import Job
from ppu_core.scoring.model.scores import Scores
from ppu_core.scoring.model.table_model import Scorer
from ppu_core.scoring.model.training_data import TrainingData, timed_for, without_unfilled
from ppu_core.scoring.output import summary
from ppu_core.scoring.output.results import with_results
from ppu_core.tables.read.frames import as_frame
from ppu_core.tables.schema.groups import group_ids
from ppu_core.tables.schema.labels import NO_LABEL
from ppu_core.tables.schema.preparing import NewTable, prepare_new, unfilled_features
from ppu_core.tables.schema.roles import ColumnProfile

_DOUBTS = (
    Reason.DISAGREEMENT,
    Reason.NOVELTY,
    Reason.NO_COUNTERPART,
    Reason.OTHER_UNIT,
    Reason.UNLIKE_TABLE,
)
_FIT_COST = 5  # Fitting on a row takes about as long as scoring this many.


@dataclass(frozen=True, eq=False)
class Report:
    """`frame` is the table that was scored: the labelled one if `new` is None.

    `batch` is its rows that no member trained on: all of a new table, or else those without a
    label. They are decided under one rule, which depends on how they differ as a whole.

    With a timeline, the latest rows say nothing about the earlier ones. If those are scored too,
    `timeless` scores and decides them, on the evidence of all the labelled rows.
    """

    scorer: Scorer
    job: Job
    frame: pd.DataFrame
    scores: Scores
    given: ExternalPredictions | None
    batch: Batch | None = None
    new: NewTable | None = None
    timeless: Scorer | None = None

    def __repr__(self) -> str:
        counts = f"{self.accepted.sum():,} of {len(self.frame):,} rows accepted"
        return f"<Report: {counts}>" + "".join(f"\nCaution: {text}" for text in self.cautions)

    @classmethod
    def fit(
        cls, training: TrainingData, new: pd.DataFrame | None = None, progress: Progress = silent
    ) -> "Report":
        """Fit the members, and score `new` or else the problem's own table."""
        if new is not None:
            return cls._of_new(training, None, training.job, new, progress)
        rows = training.unlabelled
        scorer, progress = _fit_first(training, len(rows), progress)
        report = cls(scorer, training.job, training.frame, scorer.scores, training.given)
        if training.timeline:
            timeless, latest = (
                Scorer(replace(training, timeline=None), silent, scorer),
                training.timeline.latest,
            )
            scores = timeless.scores.with_rows(latest, scorer.scores, latest)
            report = replace(report, scores=scores, timeless=timeless)
        if not len(rows):
            return report
        features, given = (
            training.table.features.take(rows),
            training.given and training.given[rows],
        )
        batch = score_batch(scorer, features, training.groups[rows], given, progress)
        return replace(report, scores=report.scores.with_rows(rows, batch.scores), batch=batch)

    def score(
        self, new: pd.DataFrame, *, progress: Progress = silent, warn: bool = True
    ) -> "Report":
        """Another table, with no new fit unless it has not filled in one of the features.

        Each grave caution is also raised as a `ScoringWarning`, unless `warn` is False.
        """
        report = self._of_new(self.training, self.scorer, self.job, as_frame(new), progress)
        if warn:
            report.warn()
        return report

    @classmethod
    def _of_new(
        cls,
        training: TrainingData,
        scorer: Scorer | None,
        job: Job,
        new: pd.DataFrame,
        progress: Progress,
    ) -> "Report":
        labels = with_its_classes(training.table.labels, new, job, None)
        if labels is not training.table.labels:
            training = replace(training, table=replace(training.table, labels=labels))
            given = external_predictions(training.frame, job, labels, None)
            training, scorer = replace(training, given=given), None
        parsed = prepare_new(new, training.table)
        given = external_predictions(new, job, training.table.labels, training.model)
        if unfilled := unfilled_features(training.table, parsed.features):
            training, scorer = without_unfilled(training, unfilled, new.iloc[:1]), None
            parsed = replace(parsed, features=parsed.features.without(unfilled))
        training = timed_for(training, parsed.features)
        if scorer is None or scorer.training is not training:
            scorer, progress = _fit_first(training, len(new), progress, scorer)
        groups = group_ids(parsed.features, parsed.column_groups, training.link)
        batch = score_batch(scorer, parsed.features, groups, given, progress)
        return cls(scorer, job, new.copy(deep=False), batch.scores, given, batch, parsed)

    def warn(self) -> None:
        """Raise each grave caution as a `ScoringWarning`, at the caller's caller."""
        for caution in self._cautions:
            if caution.grave:
                warnings.warn(caution.text, ScoringWarning, stacklevel=3)

    def at(self, max_error: float) -> "Report":
        """The same scores, decided at another error rate."""
        return replace(self, job=replace(self.job, max_error=max_error))

    @property
    def training(self) -> TrainingData:
        return self.scorer.training

    @property
    def columns(self) -> tuple[ColumnProfile, ...]:
        """Each column of the labelled table: its type, its role and the reason."""
        return self.training.table.profile

    @property
    def class_names(self) -> list[str]:
        return [str(label) for label in self.training.table.labels.classes]

    @property
    def blend_weights(self) -> dict[str, float]:
        names = BLEND_PARTS if self.job.classifier == AUTO else [self.job.classifier]
        return dict(zip(names, self.scorer.calibration.pool.weights.tolist(), strict=True))

    @property
    def cautions(self) -> list[str]:
        """Sentences on what could make the result mislead and what was done, the grave first."""
        return [caution.text for caution in self._cautions]

    @cached_property
    def _cautions(self) -> list[Caution]:
        return find_cautions(self)

    @property
    def notes(self) -> list[str]:
        """Sentences on what was skipped or assumed while reading the tables."""
        return summary.notes(self)

    @cached_property
    def shift(self) -> str | None:
        """How the rows to score differ from the labelled ones, in words, if they do."""
        return shift_text(self)

    @cached_property
    def threshold(self) -> float:
        """The highest risk that is accepted, in the batch if there is one; negative if none is."""
        unshifted, batch = self.evidence.threshold, self.batch
        return batch.adjustment.threshold(self.job.max_error, unshifted) if batch else unshifted

    @cached_property
    def reasons(self) -> Ints:
        """Each row's `Reason` for review."""
        if self.scorer.implausible:
            return np.full(len(self.frame), Reason.IMPLAUSIBLE)
        threshold, rate = self.evidence.threshold, self.job.max_error
        reasons = decide(self.scores, threshold, rate)
        if self.timeless:
            earlier = np.setdiff1d(self.training.labelled, self.scorer.judged.rows)
            reasons[earlier] = decide(self.scores, self.timeless.threshold(rate), rate)[earlier]
        if self.batch:
            reasons[self._batch_rows] = decide_batch(self.batch, threshold, rate)
        if self.outcome and self.outcome.breach:
            # The labelled rows keep their decisions, as the record of what went wrong.
            unchecked = reasons == Reason.ACCEPTED
            unchecked[self.outcome.outcomes.rows] = False
            reasons[unchecked] = Reason.BROKEN_RATE
        return reasons

    @property
    def accepted(self) -> Bools:
        return self.reasons == Reason.ACCEPTED

    @cached_property
    def _batch_rows(self) -> Ints:
        return np.arange(len(self.frame)) if self.new else self.training.unlabelled

    @cached_property
    def rows(self) -> pd.DataFrame:
        """Every row and cell of the scored table, in order, with the `ppu_` columns added."""
        return self.some_rows(slice(None))

    def some_rows(self, places: Ints | slice) -> pd.DataFrame:
        return with_results(
            self.frame, places, self.scores, self.reasons, self.given, self.training
        )

    def other_rates(self) -> dict[float, float]:
        """The share of these rows that each of a few error rates would accept."""
        rates = sorted({*OFFERED_RATES, self.job.max_error})
        return {rate: float(self.at(rate).accepted.mean()) for rate in rates}

    @cached_property
    def evidence(self) -> Evidence:
        """From labelled rows that the scoring members never saw, before any shift."""
        rate = self.job.max_error
        return Evidence(self.scorer.judged, self.scorer.threshold(rate), rate, self.class_names)

    @cached_property
    def outcome(self) -> Evidence | None:
        """How the decisions fared, if the new table has labels."""
        if self.batch is None or self.new is None or self.new.labels is None:
            return None
        labelled = np.flatnonzero(self.new.labels != NO_LABEL)
        found = self.scores.outcomes(labelled, self.new.labels, self.batch.groups)
        found = replace(found, far=found.far | self.batch.no_counterpart[labelled])
        return replace(self.evidence, outcomes=found, threshold=self.threshold)

    def members(self, row: int) -> Floats:
        """The probabilities, (members, classes), behind the row at this place."""
        batch, place = self._locate(row)
        if batch:
            return self.scorer.members_at(place, batch.features)
        is_judged = place in self.scorer.judged.rows
        return (self.scorer if is_judged else self.timeless or self.scorer).members_at(place, None)

    def neighbours(self, row: int) -> pd.DataFrame:
        """The labelled rows nearest to the row at this place."""
        batch, place = self._locate(row)
        features, novelty = (batch or self.training.table).features, (batch or self.scorer).novelty
        distances, places = novelty.neighbours(features, place, held_out=batch is None)
        return self.training.frame.iloc[places].assign(ppu_distance=distances)

    def _locate(self, row: int) -> tuple[Batch | None, int]:
        """The batch and the row's place in it; or, for a training row, None and its own place."""
        row = range(len(self.frame))[row]
        places = np.flatnonzero(self._batch_rows == row)
        return (self.batch, int(places[0])) if len(places) else (None, row)

    def queue(self, focus: Hashable = None, budget: int | None = None) -> Queue:
        """The `budget` rows likeliest to be of the class `focus`, with what to expect of them."""
        given = {"focus": focus, "budget": budget}
        changes: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
        job = replace(self.job, **changes)
        if job.focus is None:
            raise InputError("Name the class that matters as the focus.")
        [label] = class_codes([job.focus], self.training.table.labels, "The focus")

        def chances(scores: Scores, theirs: ExternalPredictions | None) -> Floats:
            return (scores.proba if theirs is None or theirs.proba is None else theirs.proba)[
                :, label
            ]

        own, judged = chances(self.scores, self.given), self._evidence_for_batch()
        places = np.argsort(-own, kind="stable")[: job.budget]
        held_out = chances(self.scorer.scores, self.training.given)[judged.rows]
        doubted = np.isin(self.reasons[places], _DOUBTS)
        rows = self.some_rows(places).assign(
            ppu_rank=np.arange(1, len(places) + 1),
            ppu_unsure=doubted | (self.scores.risk[places] >= UNSURE_RISK),
        )
        precision, recall = expectations(judged, held_out, label, own[places[-1]])
        return Queue(self.class_names[label], rows, places, precision, recall)

    def _evidence_for_batch(self) -> Outcomes:
        """The held-out rows as they stand for the rows to score; none if they cannot."""
        judged = self.scorer.judged
        if self.scorer.implausible:
            return judged[np.arange(0)]
        return self.batch.adjustment.likeliest_evidence(judged) if self.batch else judged

    def by_column(self, name: Hashable) -> pd.DataFrame:
        """The error and the share accepted, by the groups or ranges of any column.

        They are those of the new table's labelled rows if it has any, else of the held-out rows.
        """
        return self._breakdown.by_column(name)

    @cached_property
    def weak_groups(self) -> pd.DataFrame:
        """The groups, of any column but the target, whose accepted rows break the rate.

        They come from the same rows as `by_column`.
        """
        return self._breakdown.weak_groups([self.training.table.target, *self.training.unfilled])

    @cached_property
    def _breakdown(self) -> Breakdown:
        if self.outcome and self.new:
            return Breakdown(self.outcome, self.frame, self.new.features)
        return Breakdown(self.evidence, self.training.frame, self.training.table.features)


def _fit_first(
    training: TrainingData, n_scored: int, progress: Progress, like: Scorer | None = None
) -> tuple[Scorer, Progress]:
    """The fitted problem, and the progress that is left for scoring."""
    fitting = _FIT_COST * len(training.labelled)
    midway = fitting / (fitting + n_scored)
    return Scorer(training, portion(progress, 0, midway), like), portion(progress, midway, 1)
