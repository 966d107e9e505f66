"""The fitted model of a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.declarations import AUTO
from ppu_core.base.progress import Progress, portion, silent
from ppu_core.measures.evaluation.ranks import percentile
from ppu_core.models.classical.trees import load_xgboost
from ppu_core.models.parallel import single_threaded_blas
from ppu_core.scoring.external.predictions import ExternalPredictions
from ppu_core.scoring.job import Job
from ppu_core.scoring.model.calibration import Calibration
from ppu_core.scoring.model.cross_fitting import HeldOut, cross_fit
from ppu_core.scoring.model.ensembles import Ensembles
from ppu_core.scoring.model.novelty import Novelty, NoveltyScores
from ppu_core.scoring.model.reference import TableReference
from ppu_core.scoring.model.scores import Scores
from ppu_core.scoring.model.small_classes import SmallClassGuard
from ppu_core.scoring.model.training_data import TrainingData
from ppu_core.tables.parse.columns import Features
from ppu_core.tables.schema.new_tables import Schema


@dataclass(frozen=True, eq=False)
class TableModel:
    """Gives each row probabilities, a prediction, its risk and a novelty, and decides nothing.

    It keeps no reference to the labelled table. `schema.parse` turns a frame into the features
    that `predict` takes. `held_out` has the labelled rows' scores from models that never saw them,
    and `method_scores` their raw scores by the job's methods, which percentiles are ranks among.
    There is a `reference` if the predictions come from a named classifier other than the default.

    >>> import pandas as pd
    >>> from ppu_core.scoring.model.preparing import prepare_training_data
    >>> from ppu_core.tables.parse.table import parse_table
    >>> table = pd.DataFrame({"x": np.linspace(-1, 1, 90)}).eval("y = x > 0")
    >>> model = TableModel.fit(prepare_training_data(parse_table(table), Job("y")))
    >>> model.predict(model.schema.parse(pd.DataFrame({"x": [-0.8, 0.7]})).features).predicted
    array([0, 1], dtype=int32)
    """

    job: Job
    schema: Schema
    ensembles: Ensembles
    held_out: HeldOut
    novelty: Novelty
    reference: TableReference | None
    small_class_guard: SmallClassGuard
    method_scores: Mapping[str, Floats]

    @classmethod
    @single_threaded_blas
    def fit(
        cls, training: TrainingData, progress: Progress = silent, like: "TableModel | None" = None
    ) -> "TableModel":
        """`like` lends its members, if its training data differs only in the timeline."""
        load_xgboost()  # Any classifier needs it later, to compare new rows with the labelled ones.
        lent = like.ensembles.main if like else None
        ensembles = Ensembles.fit(training, portion(progress, 0, 0.6), lent)
        novelty = like.novelty if like else Novelty.fit(training, portion(progress, 0.6, 0.7))
        reference = like.reference if like else None
        if not (reference or training.external) and training.job.classifier != AUTO:
            reference = TableReference.fit(training, portion(progress, 0.7, 0.7))
        held_out = cross_fit(training, ensembles, portion(progress, 0.7, 0.95))
        rows, scores = training.evaluation_rows, held_out.scores
        guard = SmallClassGuard.fit(scores.proba[rows], scores.predicted[rows], training.y[rows])
        raw = {name: values[rows] for name, values in scores.methods.items()}
        model = cls(
            training.job,
            Schema.of(training.table),
            ensembles,
            held_out,
            novelty,
            reference,
            guard,
            raw,
        )
        found = novelty.measure(training.features, rows, True, portion(progress, 0.95, 1))
        model._complete(scores, rows, found)
        model._compare_with_reference(scores, training.features, rows, labelled=True)
        return model

    @property
    def calibration(self) -> Calibration:
        """The one for new rows."""
        return self.held_out.calibration.final

    @single_threaded_blas
    def predict(
        self,
        features: Features,
        external: ExternalPredictions | None = None,
        progress: Progress = silent,
    ) -> Scores:
        """Score rows that no member trained on, by all the members."""
        rows = np.arange(features.n_rows)
        scores = Scores.empty(len(rows), len(self.schema.labels.classes), self.job.methods)
        main = self.ensembles.main
        for part in self.ensembles.chunks(rows, portion(progress, 0, 0.7)):
            base_proba = main.base_proba(features, part, self.calibration.stacker.used)
            scores.record(part, base_proba, main.folding, self.calibration, external, self.job)
        found = self.novelty.measure(features, rows, False, portion(progress, 0.7, 1))
        self._complete(scores, rows, found)
        self._compare_with_reference(scores, features, rows, labelled=False)
        return scores

    def member_proba(self, features: Features, rows: Ints) -> Floats:
        """For rows that no member trained on: (members, rows, classes)."""
        return self.calibration.stacker.proba(self.ensembles.main.base_proba(features, rows))

    def held_out_member_proba(self, features: Features, row: int) -> Floats:
        """The probabilities, (members, classes), behind an evaluation row's held-out score."""
        calibration = self.held_out.calibration
        stacker = calibration.without_fold[calibration.folds[row]].stacker
        return stacker.proba(self.ensembles.for_evaluation(features, np.array([row])))[:, 0]

    def predict_held_out(
        self, altered: Features, origins: Ints, external: ExternalPredictions | None = None
    ) -> tuple[Floats, Ints, Floats]:
        """Probabilities, predictions and risks for altered copies of the labelled rows `origins`.

        They come from the members that held those rows out.
        """

        def mean(part: Ints) -> Floats:
            return self.ensembles.main.held_out_base_proba(altered, part, origins[part]).mean(
                axis=1
            )

        base_proba = self.ensembles.in_chunks(mean, np.arange(altered.n_rows))
        return self.calibration.predict(base_proba, external)

    def predict_backtest(
        self, altered: Features, external: ExternalPredictions | None = None
    ) -> tuple[Floats, Ints, Floats]:
        """The same for altered copies of the latest rows, by members trained on earlier ones."""
        assert self.ensembles.backtest is not None
        predict = partial(self.ensembles.backtest.base_proba, altered)
        rows = np.arange(altered.n_rows)
        pool = self.ensembles.backtest.folding.pool
        base_proba = self.ensembles.in_chunks(lambda part: pool(predict(part)), rows)
        return self.calibration.predict(base_proba, external)

    def _compare_with_reference(
        self, scores: Scores, features: Features, rows: Ints, labelled: bool
    ) -> None:
        if self.reference:
            for part in self.ensembles.chunks(rows):
                scores.compare(
                    part, scores.proba[part], self.reference.proba(features, part, labelled)
                )

    def _complete(self, scores: Scores, rows: Ints, found: NoveltyScores) -> None:
        """Add what is measured against the labelled rows as a whole."""
        scores.novelty[rows], scores.far[rows] = found.percentile, found.far
        scores.unusual_column[rows] = found.column
        flagged = self.small_class_guard(scores.proba[rows], scores.predicted[rows])
        scores.may_be_small_class[rows] = flagged
        if self.job.percentiles:
            for name, reference in self.method_scores.items():
                scores.methods[name][rows] = percentile(scores.methods[name][rows], reference)
