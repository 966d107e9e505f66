"""Fitting a problem, and scoring rows in chunks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.progress import Progress, chunks, portion, silent
from ppu_core.base.streams import Stream
from ppu_core.data.folds import assign_folds
from ppu_core.measures.evaluation.ranks import percentile
from ppu_core.measures.methods import uncertainty
from ppu_core.measures.trust import disagreement
from ppu_core.measures.variance import flip
from ppu_core.models.parallel import single_threaded_blas
from ppu_core.models.stacked.base_models import BLEND_PARTS
from ppu_core.models.stacked.cross_validation import N_FOLDS, N_MEMBERS, Committee
from ppu_core.scoring.decisions.outcomes import Outcomes
from ppu_core.scoring.decisions.threshold import NOTHING, Thresholds
from ppu_core.scoring.external.plausibility import Implausible, implausible
from ppu_core.scoring.external.predictions import ExternalPredictions
from ppu_core.scoring.model.calibration import Calibration
from ppu_core.scoring.model.novelty import Novelty, NoveltyScores
from ppu_core.scoring.model.scores import Scores
from ppu_core.scoring.model.small_classes import SmallClassGuard
from ppu_core.scoring.model.training_data import TrainingData
from ppu_core.tables.parse.columns import Features

_CALIBRATION_FOLDS = 5
_MAX_CALIBRATION_ROWS = 20_000
_NUMBERS_PER_CHUNK = 2**23


@dataclass(frozen=True, eq=False)
class Reference:
    """A sample of the judged rows, in random order, for new rows to be compared with.

    `proba` and `risk` come from the members and the calibration that score new rows.
    """

    outcomes: Outcomes
    proba: Floats
    risk: Floats


class Scorer:
    """A fitted problem. `judged` is the evidence, and `scores` covers those rows of its table.

    Labelled rows are scored by members, blend weights and a calibration that never saw them.
    With a time column, only the latest rows are judged, by members trained on the earlier ones.
    `implausible` is set if another model's predictions beat ours by too much to be believed.
    """

    @single_threaded_blas
    def __init__(
        self, training: TrainingData, progress: Progress, like: "Scorer | None" = None
    ) -> None:
        """`like` lends its members, if its problem differs only in having a timeline or none."""
        self.training = training
        table, labelled = training.table, training.labelled
        latest = training.timeline.latest if training.timeline else None
        fitting = portion(progress, 0, 0.6 if latest is None else 0.35)
        self._committee: Committee = (
            like._committee
            if like
            else Committee(
                table.features,
                table.labels.codes,
                training.groups,
                labelled,
                training.n_classes,
                training.job.classifier,
                training.job.random_state,
                fitting,
            )
        )
        self._earlier = None
        if latest is not None:
            earlier = np.setdiff1d(labelled, latest)
            self._earlier = Committee(
                table.features,
                table.labels.codes,
                training.groups,
                earlier,
                training.n_classes,
                training.job.classifier,
                training.job.random_state,
                portion(progress, 0.35, 0.6),
            )
        self.novelty: Novelty = (
            like.novelty if like else Novelty(training, portion(progress, 0.6, 0.7))
        )

        judged = labelled if latest is None else latest
        self.scores = Scores.empty(table.features.n_rows, training)
        sample, proba, risk = self._calibrate(judged, portion(progress, 0.7, 0.8))
        scores = self.scores
        for part in self._chunks(np.setdiff1d(judged, sample), portion(progress, 0.8, 0.95)):
            self._record(scores, part, self._own_opinions(part), training.given, self._folds[part])
        self._guard = SmallClassGuard.fit(
            scores.proba[judged], scores.predicted[judged], table.labels.codes[judged]
        )
        self._ordinary = {name: values[judged] for name, values in scores.methods.items()}
        measuring = portion(progress, 0.95, 1)
        self._finish(scores, judged, self.novelty.measure(table.features, judged, True, measuring))
        self.judged = scores.outcomes(judged, table.labels.codes, training.groups)
        self._thresholds = Thresholds(self.judged)
        order = np.random.default_rng(training.job.random_state).permutation(len(sample))
        outcomes = self.judged[np.searchsorted(judged, sample[order])]
        self.reference = Reference(outcomes, proba[order], risk[order])

    @property
    def calibration(self) -> Calibration:
        """The one for new rows."""
        return self._calibrations[-1]

    def threshold(self, max_error: float) -> float:
        """The highest risk that can be accepted in rows like the labelled ones, or `NOTHING`."""
        return NOTHING if self.implausible else self._thresholds.at(max_error)

    @single_threaded_blas
    def score(
        self,
        features: Features,
        given: ExternalPredictions | None,
        novelty: Novelty,
        progress: Progress,
    ) -> Scores:
        """Rows that no member trained on, by all the members."""
        scores, rows = Scores.empty(features.n_rows, self.training), np.arange(features.n_rows)
        for part in self._chunks(rows, portion(progress, 0, 0.7)):
            opinions = self._committee.opinions(features, part)
            self._record(scores, part, opinions, given, np.full(len(part), -1))
        self._finish(
            scores, rows, novelty.measure(features, rows, False, portion(progress, 0.7, 1))
        )
        return scores

    def held_out_proba(self, altered: Features, origins: Ints) -> Floats:
        """For altered copies of the labelled rows `origins`, by members that never saw those."""
        return self.calibration.pool(self._mean_opinions(altered, origins)).T

    def reference_for(self, altered: Features) -> Reference:
        """The reference rows, scored again with these features in the place of their own."""
        before = self.reference.outcomes
        given = self.training.given and self.training.given[before.rows]
        proba, predicted, risk = self.calibration(self._mean_opinions(altered, before.rows), given)
        if self._earlier is None:
            return Reference(replace(before, predicted=predicted, risk=risk), proba, risk)
        _, predicted, later_risk = self.calibration(self._mean_opinions(altered, None), given)
        return Reference(replace(before, predicted=predicted, risk=later_risk), proba, risk)

    def _mean_opinions(self, altered: Features, origins: Ints | None) -> Floats:
        """Of the members that held the `origins` out or, for None, of those for the latest rows."""

        def ask(part: Ints) -> Floats:
            if origins is not None:
                return self._committee.held_out_opinions(altered, part, origins[part])
            assert self._earlier is not None
            return self._earlier.opinions(altered, part)

        parts = self._chunks(np.arange(altered.n_rows), silent)
        return np.concatenate([ask(part).mean(axis=1) for part in parts], axis=2)

    def members_at(self, row: int, new: Features | None) -> Floats:
        """The probabilities, (members, classes), behind a row of `new` or else a judged one."""
        rows = np.array([row])
        if new is not None:
            return self.calibration.pool(self._committee.opinions(new, rows))[:, :, 0]
        return self._calibrations[self._folds[row]].pool(self._own_opinions(rows))[:, :, 0]

    def _calibrate(self, judged: Ints, progress: Progress) -> tuple[Ints, Floats, Floats]:
        """Fit a calibration without each fold, and one on all.

        Gives the rows that it scored, and the probabilities and risks that they get if new.
        """
        training, y = self.training, self.training.table.labels.codes
        rng = np.random.default_rng([training.job.random_state, Stream.CALIBRATION_FOLDS])
        self._folds = np.full(len(y), -1)
        self._folds[judged] = assign_folds(
            training.groups[judged], y[judged], _CALIBRATION_FOLDS, rng
        )
        most = min(_MAX_CALIBRATION_ROWS, 4 * self._rows_per_chunk)
        sample = np.sort(rng.permutation(judged)[:most])
        parts = [self._own_opinions(part) for part in self._chunks(sample, progress)]
        opinions = np.concatenate(parts, axis=3)
        mean = opinions.mean(axis=1)
        self._calibrations = []
        for fold in (*range(_CALIBRATION_FOLDS), -1):
            progress(1, "Calibrating the risk")
            others = self._folds[sample] != fold
            rows = sample[others]
            given = training.given and training.given[rows]
            self._calibrations.append(Calibration.fit(mean[:, :, others], y[rows], given))
        proba, risk = self._compare(sample, opinions)
        self._record(self.scores, sample, opinions, training.given, self._folds[sample])
        return sample, proba, risk

    def _compare(self, sample: Ints, opinions: Floats) -> tuple[Floats, Floats]:
        """Hold another model against ours. Gives the sample's probabilities and risks."""
        training = self.training
        if self._earlier:  # Unlike the members that score new rows, these had to extrapolate.
            features, parts = training.table.features, self._chunks(sample, silent)
            asked = [self._committee.held_out_opinions(features, part) for part in parts]
            opinions = np.concatenate(asked, axis=3)
        given = training.given and training.given[sample]
        self.implausible: Implausible | None = None
        if given and not training.job.held_out:
            members = self.calibration.pool(opinions).transpose(0, 2, 1)
            y = training.table.labels.codes[sample]
            self.implausible = implausible(given, members, y, training.groups[sample])
        if self.implausible:
            self._calibrations = [each.uncorrected() for each in self._calibrations]
        proba, _, risk = self.calibration(opinions.mean(axis=1), given)
        return proba, risk

    def _own_opinions(self, rows: Ints) -> Floats:
        """For judged rows, of members that never saw them."""
        features = self.training.table.features
        if self._earlier:
            return self._earlier.opinions(features, rows)
        return self._committee.held_out_opinions(features, rows)

    @property
    def _rows_per_chunk(self) -> int:
        per_row = len(BLEND_PARTS) * N_MEMBERS * self.training.n_classes
        return _NUMBERS_PER_CHUNK // (per_row + len(self.training.table.features.names))

    def _chunks(self, rows: Ints, progress: Progress) -> Iterator[Ints]:
        for part in chunks(len(rows), self._rows_per_chunk, progress, "Scoring the rows"):
            yield rows[part]

    def _record(
        self,
        scores: Scores,
        rows: Ints,
        opinions: Floats,
        given: ExternalPredictions | None,
        folds: Ints,
    ) -> None:
        for fold in np.unique(folds):
            calibration, own = self._calibrations[fold], rows[folds == fold]
            theirs = opinions.compress(folds == fold, axis=3)
            result = calibration(theirs.mean(axis=1), given and given[own])
            scores.proba[own], scores.predicted[own], scores.risk[own] = result
            members = calibration.pool(theirs).transpose(0, 2, 1)
            scores.flip[own] = flip(members)
            if given is None:
                scores.disagree[own] = disagreement(members, scores.flip[own])
            else:  # These members say nothing about how stable another model is.
                scores.disagree[own] = scores.proba[own].argmax(axis=1) != scores.predicted[own]
            if self.training.job.percentiles and len(members) == N_MEMBERS:
                members = members[::N_FOLDS]  # As many as scored the rows that it is ranked among.
            for name, options in self.training.job.methods.items():
                scores.methods[name][own] = uncertainty(name, members, **options)

    def _finish(self, scores: Scores, rows: Ints, found: NoveltyScores) -> None:
        scores.novelty[rows], scores.far[rows] = found.percentile, found.far
        scores.odd_column[rows] = found.column
        scores.may_be_small_class[rows] = self._guard(scores.proba[rows], scores.predicted[rows])
        if self.training.job.percentiles:
            for name, ordinary in self._ordinary.items():
                scores.methods[name][rows] = percentile(scores.methods[name][rows], ordinary)
