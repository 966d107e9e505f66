"""What a table model says about each row, before anything is decided."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.measures.methods import uncertainty
from ppu_core.measures.trust import disagreement, member_spread, misfit, shortfall
from ppu_core.measures.variance import flip
from ppu_core.models.stacked.cross_validation import N_FOLDS, N_MEMBERS
from ppu_core.scoring.external.predictions import ExternalPredictions
from ppu_core.scoring.job import Job
from ppu_core.scoring.model.calibration import Calibration


@dataclass
class Scores:
    """One entry per row of a table. `proba` is our models', whoever made the predictions."""

    proba: Floats
    predicted: Ints
    risk: Floats
    flip: Floats
    spread: Floats
    disagree: Bools
    misfit: Bools
    novelty: Floats
    far: Bools
    unusual_column: Ints
    may_be_small_class: Bools
    methods: dict[str, Floats]

    @classmethod
    def empty(cls, n_rows: int, n_classes: int, methods: Iterable[str]) -> "Scores":
        return cls(
            proba=np.zeros((n_rows, n_classes), order="F"),
            predicted=np.zeros(n_rows, np.int32),
            risk=np.zeros(n_rows),
            flip=np.zeros(n_rows),
            spread=np.zeros(n_rows, np.float32),
            disagree=np.zeros(n_rows, bool),
            misfit=np.zeros(n_rows, bool),
            novelty=np.zeros(n_rows),
            far=np.zeros(n_rows, bool),
            unusual_column=np.zeros(n_rows, np.int32),
            may_be_small_class=np.zeros(n_rows, bool),
            methods={name: np.zeros(n_rows) for name in methods},
        )

    def record(
        self,
        rows: Ints,
        base_proba: Floats,
        calibration: Calibration,
        external: ExternalPredictions | None,
        job: Job,
    ) -> None:
        """Fill in what follows for these rows from (base models, members, rows, classes)."""
        result = calibration.predict(base_proba.mean(axis=1), external and external[rows])
        self.proba[rows], self.predicted[rows], self.risk[rows] = result
        members = calibration.stacker.proba(base_proba)
        self.flip[rows] = flip(_weighted(members, calibration.costs))
        self.spread[rows] = member_spread(members)
        if external is None:
            self.disagree[rows] = disagreement(self.spread[rows], self.flip[rows])
        else:  # These members say nothing about how stable another model is.
            self.disagree[rows] = self.proba[rows].argmax(axis=1) != self.predicted[rows]
            theirs = external[rows].proba
            if theirs is None:
                theirs = self.predicted[rows, None] == np.arange(self.proba.shape[1])
            self.compare(rows, theirs, reference=self.proba[rows])
        if job.percentiles and len(members) == N_MEMBERS:
            members = members[::N_FOLDS]  # As many as scored the rows that it is ranked among.
        for name, options in job.methods.items():
            self.methods[name][rows] = uncertainty(name, members, **options)

    def compare(self, rows: Ints, proba: Floats, reference: Floats) -> None:
        """Note which rows a more flexible `reference` finds far clearer than `proba` does."""
        missing = shortfall(proba, reference)
        self.misfit[rows] = misfit(missing, self.spread[rows])
        self.disagree[rows] |= missing > 0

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


def _weighted(members: Floats, costs: Floats) -> Floats:
    """Probabilities in which the cheapest prediction is the likeliest class."""
    if not np.ptp(costs):
        return members
    weighted = members * costs
    return weighted / weighted.sum(axis=-1, keepdims=True)
