"""The default classifier as a reference, which shows where a stiffer one does not fit a table."""

from dataclasses import dataclass

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.progress import Progress
from ppu_core.models.stacked.auto import cross_validated_stack
from ppu_core.models.stacked.cross_validation import CrossValidatedEnsemble
from ppu_core.models.stacked.stacking import Stacker
from ppu_core.scoring.model.training_data import TrainingData
from ppu_core.tables.parse.columns import Features


@dataclass(frozen=True, eq=False)
class TableReference:
    """It words a row's reason, and has no part in its risk or its decision."""

    folds: CrossValidatedEnsemble
    stacker: Stacker

    @classmethod
    def fit(cls, training: TrainingData, progress: Progress) -> "TableReference":
        return cls(
            *cross_validated_stack(
                training.features,
                training.y,
                n_classes=training.n_classes,
                rows=training.labelled,
                groups=training.groups,
                seed=training.job.random_state,
                progress=progress,
            )
        )

    def proba(self, features: Features, rows: Ints, labelled: bool) -> Floats:
        """(rows, classes). A `labelled` row is predicted by the member that held it out."""
        ask = self.folds.held_out_base_proba if labelled else self.folds.base_proba
        return self.stacker.proba(ask(features, rows).mean(axis=1))
