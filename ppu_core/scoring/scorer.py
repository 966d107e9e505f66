"""Fitting a problem, and scoring rows in chunks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.progress import Progress, chunks, portion
from ppu_core.data.tables.columns import Features
from ppu_core.experiments.folds import deal_folds
from ppu_core.measures.methods import uncertainty
from ppu_core.measures.ranks import percentile
from ppu_core.measures.trust import disagreement
from ppu_core.measures.variance import flip
from ppu_core.models.blend import BLEND_PARTS
from ppu_core.models.parallel import single_threaded_blas
from ppu_core.scoring.calibration import Calibration
from ppu_core.scoring.committee import N_FOLDS, N_MEMBERS, Committee
from ppu_core.scoring.given import Given
from ppu_core.scoring.novelty import Novelty
from ppu_core.scoring.outcomes import Outcomes
from ppu_core.scoring.problem import Problem
from ppu_core.scoring.threshold import Thresholds

_CALIBRATION_FOLDS = 5
_MOST_CALIBRATION_ROWS = 20_000
_NUMBERS_PER_CHUNK = 2**23


@dataclass
class Scores:
    """One entry per row of a table. `proba` is the blend's, whoever made the predictions."""

    proba: Floats
    predicted: Ints
    risk: Floats
    flip: Floats
    disagree: Bools
    novelty: Floats
    far: Bools
    odd_column: Ints
    methods: dict[str, Floats]

    @classmethod
    def empty(cls, n_rows: int, problem: Problem) -> "Scores":
        return cls(
            proba=np.empty((n_rows, problem.n_classes), order="F"),
            predicted=np.empty(n_rows, np.int32),
            risk=np.empty(n_rows),
            flip=np.empty(n_rows),
            disagree=np.empty(n_rows, bool),
            novelty=np.empty(n_rows),
            far=np.empty(n_rows, bool),
            odd_column=np.empty(n_rows, np.int32),
            methods={name: np.empty(n_rows) for name in problem.job.methods},
        )

    def outcomes(self, rows: Ints, truth: Ints, units: Ints) -> Outcomes:
        return Outcomes(
            rows, truth[rows], self.predicted[rows], self.risk[rows], self.far[rows], units[rows]
        )


class Scorer:
    """A fitted problem. `scores` covers its table, and `judged` is the evidence for the bound.

    Labelled rows are scored by members, blend weights and a calibration that never saw them.
    With a time column, only the latest rows are judged, by members trained on the earlier ones.
    """

    @single_threaded_blas
    def __init__(self, problem: Problem, progress: Progress) -> None:
        self.problem = problem
        table, labelled, latest = problem.table, problem.labelled, problem.latest
        fitting = portion(progress, 0, 0.6 if latest is None else 0.35)
        self._committee = Committee(problem, labelled, fitting)
        self._earlier = None
        if latest is not None:
            earlier = np.setdiff1d(labelled, latest)
            self._earlier = Committee(problem, earlier, portion(progress, 0.35, 0.6))
        self.novelty = Novelty(problem, portion(progress, 0.6, 0.7))

        judged = labelled if latest is None else latest
        self.scores = Scores.empty(table.features.n_rows, problem)
        sample = self._calibrate(judged, portion(progress, 0.7, 0.8))
        unlabelled = np.flatnonzero(~table.labels.labelled)
        for rows in (np.setdiff1d(judged, sample), np.setdiff1d(labelled, judged), unlabelled):
            for part in self._chunks(rows, portion(progress, 0.8, 0.95)):
                self._record(
                    self.scores, part, self._own_opinions(part), problem.given, self._folds[part]
                )
        for rows, held_out in ((labelled, True), (unlabelled, False)):
            self._record_novelty(
                self.scores, table.features, rows, held_out, portion(progress, 0.95, 1)
            )
        self._ordinary = {name: own[judged] for name, own in self.scores.methods.items()}
        self._rank_methods(self.scores)
        self.judged = self.scores.outcomes(judged, table.labels.codes, problem.units)
        self.thresholds = Thresholds(self.judged)

    @property
    def calibration(self) -> Calibration:
        """The one for new rows."""
        return self._calibrations[-1]

    @single_threaded_blas
    def score(self, features: Features, given: Given | None, progress: Progress) -> Scores:
        """Rows of a new table, by all the members."""
        scores, rows = Scores.empty(features.n_rows, self.problem), np.arange(features.n_rows)
        for part in self._chunks(rows, portion(progress, 0, 0.7)):
            opinions = self._committee.opinions(features, part)
            self._record(scores, part, opinions, given, np.full(len(part), -1))
        self._record_novelty(scores, features, rows, False, portion(progress, 0.7, 1))
        self._rank_methods(scores)
        return scores

    def members_at(self, row: int, new: Features | None) -> Floats:
        """The probabilities, (members, classes), behind a row of `new` or else of the table."""
        rows = np.array([row])
        if new is not None:
            return self.calibration.pool(self._committee.opinions(new, rows))[:, :, 0]
        return self._calibrations[self._folds[row]].pool(self._own_opinions(rows))[:, :, 0]

    def _calibrate(self, judged: Ints, progress: Progress) -> Ints:
        """Fit a calibration without each fold, and one on all. Gives the rows that it scored."""
        problem, y = self.problem, self.problem.table.labels.codes
        rng = np.random.default_rng([problem.job.random_state, 1])
        self._folds = np.full(len(y), -1)
        self._folds[judged] = deal_folds(problem.units[judged], y[judged], _CALIBRATION_FOLDS, rng)
        most = min(_MOST_CALIBRATION_ROWS, 4 * self._rows_per_chunk)
        sample = np.sort(rng.permutation(judged)[:most])
        parts = [self._own_opinions(part) for part in self._chunks(sample, progress)]
        opinions = np.concatenate(parts, axis=3)
        mean = opinions.mean(axis=1)
        self._calibrations = []
        for fold in (*range(_CALIBRATION_FOLDS), -1):
            progress(1, "Calibrating the risk")
            others = self._folds[sample] != fold
            rows = sample[others]
            given = problem.given and problem.given[rows]
            self._calibrations.append(Calibration.fit(mean[:, :, others], y[rows], given))
        self._record(self.scores, sample, opinions, problem.given, self._folds[sample])
        return sample

    def _own_opinions(self, rows: Ints) -> Floats:
        """For rows of the table that are all alike: unlabelled, latest, or other labelled ones."""
        table = self.problem.table
        if not table.labels.labelled[rows[0]]:
            return self._committee.opinions(table.features, rows)
        if self._earlier and self._folds[rows[0]] >= 0:
            return self._earlier.opinions(table.features, rows)
        return self._committee.held_out_opinions(table.features, rows)

    @property
    def _rows_per_chunk(self) -> int:
        per_row = len(BLEND_PARTS) * N_MEMBERS * self.problem.n_classes
        return _NUMBERS_PER_CHUNK // (per_row + len(self.problem.table.features.names))

    def _chunks(self, rows: Ints, progress: Progress) -> Iterator[Ints]:
        for part in chunks(len(rows), self._rows_per_chunk, progress, "Scoring the rows"):
            yield rows[part]

    def _record(
        self, scores: Scores, rows: Ints, opinions: Floats, given: Given | None, folds: Ints
    ) -> None:
        for fold in np.unique(folds):
            calibration, own = self._calibrations[fold], rows[folds == fold]
            theirs = opinions.compress(folds == fold, axis=3)
            result = calibration(theirs.mean(axis=1), given and given[own])
            scores.proba[own], scores.predicted[own], scores.risk[own] = result
            members = calibration.pool(theirs).transpose(0, 2, 1)
            scores.flip[own] = flip(members)
            # These members say nothing about how stable another model is.
            scores.disagree[own] = given is None and disagreement(members, scores.flip[own])
            if self.problem.job.percentiles and len(members) == N_MEMBERS:
                members = members[::N_FOLDS]  # As many as scored the rows that it is ranked among.
            for name, options in self.problem.job.methods.items():
                scores.methods[name][own] = uncertainty(name, members, **options)

    def _record_novelty(
        self, scores: Scores, features: Features, rows: Ints, held_out: bool, progress: Progress
    ) -> None:
        found = self.novelty.measure(features, rows, held_out, progress)
        scores.novelty[rows], scores.far[rows] = found.percentile, found.far
        scores.odd_column[rows] = found.column

    def _rank_methods(self, scores: Scores) -> None:
        if self.problem.job.percentiles:
            for name, ordinary in self._ordinary.items():
                scores.methods[name] = percentile(scores.methods[name], ordinary)
