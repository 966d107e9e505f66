"""A network's confidence at one temperature, against its true chance of being right."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Floats
from ppu_core.base.declarations import Number
from ppu_core.base.progress import Progress, silent
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.studies.calibration.forecasts import (
    Forecast,
    ShiftRequest,
    grid_table,
    run_forecasts,
)
from ppu_core.measures.evaluation.calibration import (
    ReliabilityCurve,
    apply_temperature,
    brier_score,
    calibration_error,
    fit_temperature,
    log_loss,
    reliability_curve,
)

N_FITTING_ROWS = 1000  # The first held-out rows fit the temperature, and the others test it.

TEMPERATURE = Number.at(
    "temperature",
    "Temperature",
    1.0,
    *(0.3, 0.4, 0.5, 0.6, 0.8, 1.0, 1.2, 1.5, 1.8, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 5.5, 6.0),
    *(7.0, 8.0, 9.0, 10.0, 12.0, 15.0, 20.0, 25.0, 30.0, 40.0),
    help="The network's logits are divided by this. Above 1 it becomes less sure, and it still "
    "predicts the same class.",
)


@dataclass(frozen=True)
class TemperatureRequest(ShiftRequest):
    temperature: float = TEMPERATURE.default


@dataclass(frozen=True)
class Scores:
    """Means over the test rows. Each is an expectation over the true probabilities."""

    mean_confidence: float
    accuracy: float
    calibration_error: float
    log_loss: float
    brier_score: float

    @classmethod
    def of(cls, rows: Forecast) -> "Scores":
        return cls(
            float(rows.proba.max(axis=1).mean()),
            float(chance_right(rows).mean()),
            *(
                score(rows.proba, rows.truth)
                for score in (calibration_error, log_loss, brier_score)
            ),
        )


@dataclass(frozen=True)
class Reliability:
    """At the request's temperature and shift. `fitted` never saw the shift.

    `best` has the scores of the true probabilities themselves.
    """

    request: TemperatureRequest
    fitted: float
    curve: ReliabilityCurve
    scores: Scores
    best: Scores
    on_map: Forecast

    @property
    def overconfidence(self) -> Floats:
        """Over the map: the confidence, less the true chance that the prediction is right."""
        return self.on_map.proba.max(axis=1) - chance_right(self.on_map)

    @property
    def fitted_on_slider(self) -> float:
        """The fitted temperature in two digits, or the slider's end if it lies beyond."""
        return float(np.clip(float(f"{self.fitted:.2g}"), TEMPERATURE.low, TEMPERATURE.high))

    def table(self) -> pd.DataFrame:
        return grid_table(self.request, self.on_map, overconfidence=self.overconfidence)


def chance_right(rows: Forecast) -> Floats:
    return rows.truth[np.arange(len(rows.truth)), rows.proba.argmax(axis=1)]


def run_reliability(
    request: TemperatureRequest, cache: StageCache, progress: Progress = silent
) -> Reliability:
    found, temperature = run_forecasts(request, cache, progress), request.temperature
    fitting, testing = slice(N_FITTING_ROWS), slice(N_FITTING_ROWS, None)
    truth = found.after.truth[testing]
    rows = Forecast(apply_temperature(found.after.proba[testing], temperature), truth)
    return Reliability(
        request,
        fit_temperature(found.before.proba[fitting], found.y[fitting]),
        reliability_curve(rows.proba, truth),
        Scores.of(rows),
        Scores.of(Forecast(truth, truth)),
        Forecast(apply_temperature(found.on_map.proba, temperature), found.on_map.truth),
    )
