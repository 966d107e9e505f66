"""From the base models' probabilities to one probability, a prediction, and its risk of error."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.progress import Progress
from ppu_core.models.classical.newton import logistic_newton
from ppu_core.models.stacked.stacking import Stacker
from ppu_core.scoring.external.predictions import ExternalPredictions

N_CALIBRATION_FOLDS = 5
RIDGE = 3.0  # Pulls the risk toward the one that the stacked probability states.
_CLIP, _EXTERNAL_CLIP = 1e-7, 1e-4  # Another model's probabilities are often rounded.
_INTERCEPT = 2.0  # Large, so that the ridge leaves the overall level nearly free.


@dataclass(frozen=True)
class Calibration:
    """The log odds of an error are those of the stacked probability, plus a fitted correction.

    For another model's predictions, the correction also weighs that model's confidence. Our
    own prediction is the class with the lowest expected cost, given the `costs` of missing each.
    """

    stacker: Stacker
    correction: Floats
    costs: Floats

    @classmethod
    def fit(
        cls, base_proba: Floats, y: Ints, external: ExternalPredictions | None, costs: Floats
    ) -> "Calibration":
        """`base_proba` is (base models, rows, classes), from members that never saw the rows."""
        stacker = Stacker.fit(base_proba, y)
        predicted, stated, features = _calibration_features(
            stacker.proba(base_proba), external, costs
        )
        wrong = (predicted != y).astype(np.float64)
        found = logistic_newton(features, wrong, np.ones(1), RIDGE, offset=stated)
        return cls(stacker, found.coefficients[0], costs)

    def predict(
        self, base_proba: Floats, external: ExternalPredictions | None
    ) -> tuple[Floats, Ints, Floats]:
        """The stacked probabilities (rows, classes), the predictions, and their risks."""
        proba = self.stacker.proba(base_proba)
        predicted, stated, features = _calibration_features(proba, external, self.costs)
        return proba, predicted, expit(stated + features @ self.correction)

    def uncorrected(self) -> "Calibration":
        """With the stated risk, for when the rows that were fitted cannot be trusted."""
        return replace(self, correction=np.zeros_like(self.correction))


@dataclass(frozen=True, eq=False)
class CrossFittedCalibration:
    """A calibration without each fold, for that fold's rows, and a `final` one for new rows.

    `folds` has an entry for each row of the labelled table.
    """

    folds: Ints
    without_fold: tuple[Calibration, ...]
    final: Calibration

    @classmethod
    def fit(
        cls,
        base_proba: Floats,
        y: Ints,
        external: ExternalPredictions | None,
        costs: Floats,
        rows: Ints,
        folds: Ints,
        progress: Progress,
    ) -> "CrossFittedCalibration":
        """`base_proba` is for `rows` of the table, and the other arrays are for all its rows."""

        def fit(used: Ints) -> Calibration:
            progress(1, "Calibrating the risk")
            return Calibration.fit(
                base_proba[:, used], y[rows[used]], external and external[rows[used]], costs
            )

        others = (np.flatnonzero(folds[rows] != fold) for fold in range(N_CALIBRATION_FOLDS))
        return cls(folds, tuple(map(fit, others)), fit(np.arange(len(rows))))

    def uncorrected(self) -> "CrossFittedCalibration":
        without_fold = tuple(each.uncorrected() for each in self.without_fold)
        return replace(self, without_fold=without_fold, final=self.final.uncorrected())


def _calibration_features(
    proba: Floats, external: ExternalPredictions | None, costs: Floats
) -> tuple[Ints, Floats, Floats]:
    """The predictions, their stated log odds of error, and the inputs of the correction."""
    predicted = (proba * costs).argmax(axis=1) if external is None else external.predicted
    rows = np.arange(len(predicted))
    stated = -logit(proba[rows, predicted].clip(_CLIP, 1 - _CLIP))
    features = [np.full(len(rows), _INTERCEPT), stated]
    if external is not None and external.proba is not None:
        confidence = external.proba[rows, predicted]
        features.append(-logit(confidence.clip(_EXTERNAL_CLIP, 1 - _EXTERNAL_CLIP)))
    return predicted, stated, np.column_stack(features)
