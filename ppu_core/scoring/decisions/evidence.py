"""The evidence about a model: how its predictions turned out on rows that it never saw."""

from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.scoring.decisions.outcomes import Outcomes
from ppu_core.scoring.external.plausibility import Implausible
from ppu_core.scoring.model.table_model import TableModel
from ppu_core.scoring.model.training_data import TrainingData


@dataclass(frozen=True, eq=False)
class Reference:
    """A sample of the evaluation rows, in random order, for new rows to be compared with.

    `proba` and `risk` come from the members and the calibration that score new rows.
    """

    outcomes: Outcomes
    proba: Floats
    risk: Floats


@dataclass(frozen=True, eq=False)
class Evidence:
    """`outcomes` covers every evaluation row. If they are `implausible`, they prove nothing."""

    outcomes: Outcomes
    reference: Reference
    implausible: Implausible | None

    @classmethod
    def of(cls, model: TableModel, training: TrainingData) -> "Evidence":
        held_out, rows = model.held_out, training.evaluation_rows
        outcomes = Outcomes.of(held_out.scores, rows, training.y, training.groups)
        order = np.random.default_rng(training.job.random_state).permutation(len(held_out.sample))
        sampled = outcomes[np.searchsorted(rows, held_out.sample[order])]
        reference = Reference(sampled, held_out.sample_proba[order], held_out.sample_risk[order])
        return cls(outcomes, reference, held_out.implausible)
