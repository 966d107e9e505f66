"""What the models say about each row of a table, before anything is decided."""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.scoring.decisions.outcomes import Outcomes
from ppu_core.scoring.model.training_data import TrainingData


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
    may_be_small_class: Bools
    methods: dict[str, Floats]

    @classmethod
    def empty(cls, n_rows: int, training: TrainingData) -> "Scores":
        return cls(
            proba=np.empty((n_rows, training.n_classes), order="F"),
            predicted=np.empty(n_rows, np.int32),
            risk=np.empty(n_rows),
            flip=np.empty(n_rows),
            disagree=np.empty(n_rows, bool),
            novelty=np.empty(n_rows),
            far=np.empty(n_rows, bool),
            odd_column=np.empty(n_rows, np.int32),
            may_be_small_class=np.empty(n_rows, bool),
            methods={name: np.empty(n_rows) for name in training.job.methods},
        )

    def outcomes(self, rows: Ints, truth: Ints, groups: Ints) -> Outcomes:
        barred = self.far[rows] | self.may_be_small_class[rows]
        return Outcomes(
            rows, truth[rows], self.predicted[rows], self.risk[rows], barred, groups[rows]
        )

    def with_rows(
        self, rows: Ints, others: "Scores", theirs: Ints | slice = slice(None)
    ) -> "Scores":
        """A copy that has `theirs` of the `others` in the place of these rows."""
        merged = deepcopy(self)
        for name, values in vars(others).items():
            if name != "methods":
                getattr(merged, name)[rows] = values[theirs]
        for name, values in others.methods.items():
            merged.methods[name][rows] = values[theirs]
        return merged
