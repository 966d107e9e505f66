"""A scored table: its rows, and the evidence behind their decisions."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.declarations import AUTO
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, portion, silent
from ppu_core.data.tables.columns import Column
from ppu_core.data.tables.labels import NO_LABEL
from ppu_core.data.tables.names import named_columns, require_name
from ppu_core.data.tables.parsing import parse_columns
from ppu_core.data.tables.preparing import NewTable, blank_features, prepare_new
from ppu_core.data.tables.roles import ColumnProfile
from ppu_core.measures.trust import SAFE, UNFAMILIAR, UNSTABLE, trust_states
from ppu_core.models.blend import BLEND_PARTS
from ppu_core.scoring.evidence import Evidence
from ppu_core.scoring.given import Given, class_codes, given_predictions
from ppu_core.scoring.job import Job
from ppu_core.scoring.problem import Problem, without_blank
from ppu_core.scoring.queue import UNSURE_RISK, Queue, expectations
from ppu_core.scoring.results import with_results
from ppu_core.scoring.scorer import Scorer, Scores
from ppu_core.scoring.shift import shift_warning
from ppu_core.scoring.slices import grouping, has_ranges, may_break, slice_table
from ppu_core.scoring.threshold import OFFERED_RATES


@dataclass(frozen=True, eq=False)
class Report:
    """`frame` is the table that was scored: the labelled one if `new` is None."""

    scorer: Scorer
    job: Job
    frame: pd.DataFrame
    scores: Scores
    given: Given | None
    new: NewTable | None = None
    shift: str | None = None

    def __repr__(self) -> str:
        return f"<Report: {self.accepted.sum():,} of {len(self.frame):,} rows accepted>"

    @classmethod
    def fit(
        cls, problem: Problem, new: pd.DataFrame | None = None, progress: Progress = silent
    ) -> "Report":
        if new is None:
            scorer = Scorer(problem, progress)
            return cls(scorer, problem.job, problem.frame, scorer.scores, problem.given)
        return cls._of_new(problem, None, problem.job, new, progress)

    def score(self, new: pd.DataFrame, *, progress: Progress = silent) -> "Report":
        """Another table, with no new fit unless one of its features is blank throughout."""
        return self._of_new(self.problem, self.scorer, self.job, new, progress)

    @classmethod
    def _of_new(
        cls,
        problem: Problem,
        scorer: Scorer | None,
        job: Job,
        new: pd.DataFrame,
        progress: Progress,
    ) -> "Report":
        parsed = prepare_new(new, problem.table)
        given = given_predictions(new, job, problem.table.labels, problem.model)
        if blank := blank_features(problem.table.features, parsed.features):
            problem, scorer = without_blank(problem, blank), None
            parsed = replace(parsed, features=parsed.features.without(blank))
            job = replace(job, ignore=problem.job.ignore, keep=problem.job.keep)
        if scorer is None:
            midway = 5 * len(problem.frame) / (5 * len(problem.frame) + len(new))
            scorer, progress = (
                Scorer(problem, portion(progress, 0, midway)),
                portion(progress, midway, 1),
            )
        scores = scorer.score(parsed.features, given, progress)
        shift = shift_warning(scorer, parsed.features, scores)
        return cls(scorer, job, new.copy(deep=False), scores, given, parsed, shift)

    def at(self, max_error: float) -> "Report":
        """The same scores, decided at another error rate."""
        return replace(self, job=replace(self.job, max_error=max_error))

    @property
    def problem(self) -> Problem:
        return self.scorer.problem

    @property
    def columns(self) -> tuple[ColumnProfile, ...]:
        """Each column of the labelled table: its type, its role and the reason."""
        return self.problem.table.profile

    @property
    def class_names(self) -> list[str]:
        return [str(label) for label in self.problem.table.labels.classes]

    @property
    def blend_weights(self) -> dict[str, float]:
        names = BLEND_PARTS if self.job.classifier == AUTO else [self.job.classifier]
        return dict(zip(names, self.scorer.calibration.pool.weights.tolist(), strict=True))

    @cached_property
    def threshold(self) -> float:
        """The highest risk that is accepted; negative if none is."""
        return self.scorer.thresholds.at(self.job.max_error)

    @cached_property
    def states(self) -> Ints:
        scores = self.scores
        return trust_states(
            scores.risk > self.threshold, scores.disagree, scores.novelty, scores.far
        )

    @property
    def accepted(self) -> Bools:
        return self.states == SAFE

    @cached_property
    def rows(self) -> pd.DataFrame:
        """Every row and cell of the scored table, in order, with the `ppu_` columns added."""
        return self.some_rows(slice(None))

    def some_rows(self, places: Ints | slice) -> pd.DataFrame:
        unproven = self.job.max_error if self.threshold < 0 else 0
        return with_results(
            self.frame, places, self.scores, self.states, self.given, self.problem, unproven
        )

    def other_rates(self) -> dict[float, float]:
        """The share of these rows that each of a few error rates would accept."""
        rates = sorted({*OFFERED_RATES, self.job.max_error})
        return {rate: float(self.at(rate).accepted.mean()) for rate in rates}

    @cached_property
    def evidence(self) -> Evidence:
        """From labelled rows that the scoring members never saw."""
        return Evidence(self.scorer.judged, self.threshold, self.job.max_error, self.class_names)

    @cached_property
    def outcome(self) -> Evidence | None:
        """How the decisions fared, if the new table has labels."""
        if self.new is None or self.new.labels is None:
            return None
        labelled = np.flatnonzero(self.new.labels != NO_LABEL)
        found = self.scores.outcomes(labelled, self.new.labels, np.arange(len(self.frame)))
        return replace(self.evidence, outcomes=found)

    def members(self, row: int) -> Floats:
        """The probabilities, (members, classes), behind the row at this place."""
        return self.scorer.members_at(row, self.new.features if self.new else None)

    def neighbours(self, row: int) -> pd.DataFrame:
        """The labelled rows nearest to the row at this place."""
        table = self.problem.table
        held_out = self.new is None and bool(table.labels.labelled[row])
        features = (self.new or table).features
        distances, places = self.scorer.novelty.neighbours(features, row, held_out)
        return self.problem.frame.iloc[places].assign(ppu_distance=distances)

    def queue(self, focus: Hashable = None, budget: int | None = None) -> Queue:
        """The `budget` rows likeliest to be of the class `focus`, with what to expect of them."""
        given = {"focus": focus, "budget": budget}
        changes: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
        job = replace(self.job, **changes)
        if job.focus is None:
            raise InputError("Name the class that matters as the focus.")
        [label] = class_codes([job.focus], self.problem.table.labels, "The focus")

        def chances(scores: Scores, theirs: Given | None) -> Floats:
            return (scores.proba if theirs is None or theirs.proba is None else theirs.proba)[
                :, label
            ]

        own, judged = chances(self.scores, self.given), self.scorer.judged
        places = np.argsort(-own, kind="stable")[: job.budget]
        held_out = chances(self.scorer.scores, self.problem.given)[judged.rows]
        doubted = np.isin(self.states[places], (UNSTABLE, UNFAMILIAR))
        rows = self.some_rows(places).assign(
            ppu_rank=np.arange(1, len(places) + 1),
            ppu_unsure=doubted | (self.scores.risk[places] >= UNSURE_RISK),
        )
        precision, recall = expectations(judged, held_out, label, own[places[-1]])
        return Queue(self.class_names[label], rows, places, precision, recall)

    def by_column(self, name: Hashable) -> pd.DataFrame:
        """The held-out error and the share accepted, by the groups or ranges of any column."""
        cells = named_columns(self.problem.frame)
        name = require_name(name, list(cells), "to break the evidence down by")
        return self._slices(self._parsed(name, cells[name]), cells[name])

    @cached_property
    def weak_groups(self) -> pd.DataFrame:
        """Over all columns but the target, the groups whose accepted rows break the rate.

        A measurement's range near the boundary always holds the riskiest accepted rows, so a
        range is listed only if it does worse than its risks said.
        """
        found: dict[str, pd.DataFrame] = {}
        for name, cells in named_columns(self.problem.frame).items():
            if name != self.problem.table.target:
                column = self._parsed(name, cells)
                grouped, _ = grouping(column, cells, self.scorer.judged.rows)
                if found and not may_break(self.evidence, grouped, len(self.columns)):
                    continue  # The first column is kept, to give an empty result its shape.
                groups = self._slices(column, cells)
                found[name] = groups[groups.surprising if has_ranges(column) else groups.breaks]
        weak = pd.concat(found, names=["column", None]).reset_index(level=0)
        return weak.sort_values("accepted_error_low", ascending=False)

    def _parsed(self, name: str, cells: pd.Series) -> Column:
        separator = self.problem.frame.attrs.get("separator")
        return self._features.get(name) or parse_columns({name: cells}, separator)[0][name]

    @cached_property
    def _features(self) -> dict[str, Column]:
        return {column.name: column for column in self.problem.table.features}

    def _slices(self, column: Column, cells: pd.Series) -> pd.DataFrame:
        groups, name_of = grouping(column, cells, self.scorer.judged.rows)
        return slice_table(self.evidence, groups, name_of, len(self.columns))
