"""From the parts' opinions to probabilities, a prediction, and the risk that it is wrong."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from ppu_core.base.arrays import Floats, Ints
from ppu_core.models.classical.newton import logistic_newton
from ppu_core.models.stacked.stacking import Pool
from ppu_core.scoring.external.predictions import ExternalPredictions

_SUREST = 1e-7
_SUREST_GIVEN = 1e-4
_PULL_TO_STATED = 3.0


@dataclass(frozen=True)
class Calibration:
    """The log odds of an error are the blend's own, plus a fitted correction.

    For another model's predictions, the correction also weighs that model's confidence.
    """

    pool: Pool
    correction: Floats

    @classmethod
    def fit(cls, opinions: Floats, y: Ints, given: ExternalPredictions | None) -> "Calibration":
        """`opinions` is (parts, classes, rows), from members that never saw the rows."""
        pool = Pool.fit(opinions, y)
        predicted, stated, clues = _clues(pool(opinions), given)
        wrong = (predicted != y).astype(np.float64)
        found = logistic_newton(clues, wrong, np.ones(1), _PULL_TO_STATED, offset=stated)
        return cls(pool, found.coefficients[0])

    def uncorrected(self) -> "Calibration":
        """With the blend's own risk, for when the rows that were fitted cannot be trusted."""
        return Calibration(self.pool, np.zeros_like(self.correction))

    def __call__(
        self, opinions: Floats, given: ExternalPredictions | None
    ) -> tuple[Floats, Ints, Floats]:
        """The blend's probabilities (rows, classes), the predictions, and their risks."""
        proba = self.pool(opinions)
        predicted, stated, clues = _clues(proba, given)
        return proba.T, predicted, expit(stated + clues @ self.correction)


def _clues(proba: Floats, given: ExternalPredictions | None) -> tuple[Ints, Floats, Floats]:
    predicted = proba.argmax(axis=0) if given is None else given.predicted
    rows = np.arange(len(predicted))
    stated = -logit(proba[predicted, rows].clip(_SUREST, 1 - _SUREST))
    # The constant is large so that the penalty leaves the overall level nearly free.
    clues = [np.full(len(rows), 2.0), stated]
    if given is not None and given.proba is not None:
        clues.append(-logit(given.proba[rows, predicted].clip(_SUREST_GIVEN, 1 - _SUREST_GIVEN)))
    return predicted, stated, np.column_stack(clues)
