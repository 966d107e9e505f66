"""What both views start from: one trained network's probabilities, beside the true ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.declarations import Number
from ppu_core.base.progress import Progress
from ppu_core.experiments.engine.budget import Work, check_budget, toy_work
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.datasets import held_out
from ppu_core.experiments.engine.requests import MapRequest
from ppu_core.models.classifiers import CLASSIFIERS, NETWORK

N_HELD_OUT = 4000

SHIFT = Number(
    "shift",
    "Shift",
    0.0,
    0.0,
    2.0,
    step=0.1,
    help="Moves every new row to the right, by this many times the noise σ, as a drifting sensor "
    "would. The rows for training and for calibration stay where they were.",
)


@dataclass(frozen=True)
class ShiftRequest(MapRequest):
    shift: float = SHIFT.default

    @property
    def offset(self) -> Floats:
        """What is added to each new row."""
        return np.array([self.shift * self.settings.toy().noise, 0.0])

    def work(self) -> list[Work]:
        return [toy_work(self.settings | {"n_members": 2})]  # The fewest, for a lone network.


@dataclass(frozen=True)
class Forecast:
    """The network's probabilities and the true ones, both of shape (points, classes)."""

    proba: Floats
    truth: Floats


@dataclass(frozen=True)
class Forecasts:
    """Held-out rows with labels `y`, `before` and `after` the shift, and the map after it."""

    y: Ints
    before: Forecast
    after: Forecast
    on_map: Forecast


def run_forecasts(request: ShiftRequest, cache: StageCache, progress: Progress) -> Forecasts:
    check_budget(request.work())
    pipeline, toy, seed = request.pipeline(cache), request.settings.toy(), request.settings["seed"]
    network, grid, offset = pipeline.network(progress), request.grid, request.offset
    options = request.settings.options(CLASSIFIERS[NETWORK])
    key = "forecasts", request.data.key, seed, tuple(options.items())

    def unshifted() -> tuple[Floats, Ints, Forecast]:
        X, y = held_out(toy, seed, N_HELD_OUT)
        return X, y, Forecast(network.predict_proba(X), toy.posterior(X))

    def shifted() -> Forecasts:
        X, y, before = cache.get(key, unshifted, progress)
        # A row takes its label along, so the truth moves with the rows.
        on_map = Forecast(network.predict_proba(grid.points), toy.posterior(grid.points - offset))
        after = Forecast(network.predict_proba(X + offset), before.truth)
        return Forecasts(y, before, after, on_map)

    return cache.get(
        (key, request.shift, grid.x_range, grid.y_range, grid.resolution), shifted, progress
    )


def grid_table(request: ShiftRequest, on_map: Forecast, **more: np.ndarray) -> pd.DataFrame:
    """A row per grid point. An array with a column per class gets the class after its name."""
    columns = dict(zip(("x1", "x2"), request.grid.points.T, strict=True))
    for name, values in ({"p": on_map.proba, "true_p": on_map.truth} | more).items():
        if values.ndim == 1:
            columns[name] = values
        else:
            columns |= {f"{name}_{label}": column for label, column in enumerate(values.T)}
    return pd.DataFrame(columns)
