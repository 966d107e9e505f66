"""The members that predict a table, and which of them may speak about which rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.declarations import AUTO
from ppu_core.base.progress import Progress, chunks, portion, silent
from ppu_core.models.classifiers import CLASSIFIERS
from ppu_core.models.stacked.base_models import BASE_MODELS
from ppu_core.models.stacked.cross_validation import SIX_FOLDS, THREE_FOLDS, CrossValidatedEnsemble
from ppu_core.scoring.model.training_data import TrainingData
from ppu_core.tables.parse.columns import Features

_NUMBERS_PER_CHUNK = 2**23
_MAX_SIX_FOLD_ROWS = 20_000  # With more, larger members gain little and cost much.


@dataclass(frozen=True, eq=False)
class Ensembles:
    """`main` trains on all the labelled rows, and predicts new ones.

    With a timeline, `backtest` trains on the earlier rows, and predicts the latest as if they were
    still to come. All probabilities here are (base models, members, rows, classes).
    """

    main: CrossValidatedEnsemble
    backtest: CrossValidatedEnsemble | None
    rows_per_chunk: int

    @classmethod
    def fit(
        cls, training: TrainingData, progress: Progress, main: CrossValidatedEnsemble | None = None
    ) -> "Ensembles":
        """A `main` that is given was fitted on the same rows and features."""
        is_short = len(training.labelled) <= _MAX_SIX_FOLD_ROWS
        # Another model is judged by how much the members vary, which takes more than two.
        is_ours = training.job.classifier == AUTO and training.external is None
        folding = SIX_FOLDS if is_short and is_ours else THREE_FOLDS

        def fit(rows: Ints, progress: Progress) -> CrossValidatedEnsemble:
            return CrossValidatedEnsemble.fit(
                CLASSIFIERS[training.job.classifier].fit_on_table,
                training.features,
                training.y,
                n_classes=training.n_classes,
                rows=rows,
                groups=training.groups,
                seed=training.job.random_state,
                folding=folding,
                progress=progress,
            )

        earlier = np.setdiff1d(training.labelled, training.evaluation_rows)
        midway = len(training.labelled) / (len(training.labelled) + len(earlier))
        main = main or fit(training.labelled, portion(progress, 0, midway))
        backtest = fit(earlier, portion(progress, midway, 1)) if training.timeline else None
        per_class = len(BASE_MODELS) * folding.n_members
        per_row = per_class * training.n_classes + len(training.features.names)
        return cls(main, backtest, _NUMBERS_PER_CHUNK // per_row)

    def for_evaluation(self, features: Features, rows: Ints) -> Floats:
        """For evaluation rows of the labelled table, by members that never saw them."""
        if self.backtest:
            return self.backtest.base_proba(features, rows)
        return self.main.held_out_base_proba(features, rows)

    def chunks(self, rows: Ints, progress: Progress = silent) -> Iterator[Ints]:
        """The rows in parts whose probabilities take little memory."""
        for part in chunks(len(rows), self.rows_per_chunk, progress, "Scoring the rows"):
            yield rows[part]

    def in_chunks(
        self, predict: Callable[[Ints], Floats], rows: Ints, progress: Progress = silent
    ) -> Floats:
        """`predict` on each part of the rows, joined along the axis before the classes."""
        return np.concatenate([predict(part).mT for part in self.chunks(rows, progress)], -1).mT
