"""Conformal sets: their coverage over repeated splits, and their exact coverage at each point."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.declarations import Number
from ppu_core.base.progress import Progress, silent
from ppu_core.base.streams import Stream
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.studies.calibration.forecasts import (
    N_HELD_OUT,
    Forecast,
    ShiftRequest,
    grid_table,
    run_forecasts,
)
from ppu_core.measures.conformal import COVERAGE, PER_CLASS, set_cutoffs

N_SPLITS = 100

N_CALIBRATION = Number.at(
    "n_calibration",
    "Calibration rows",
    500,
    *(20, 30, 50, 100, 200, 300, 500, 1000, 2000),
    help="The labelled rows that set the cut-off. With fewer, coverage varies more between splits.",
)


@dataclass(frozen=True)
class SetsRequest(ShiftRequest):
    coverage: float = COVERAGE.default
    per_class: bool = PER_CLASS.default
    n_calibration: int = N_CALIBRATION.default


@dataclass(frozen=True)
class Sets:
    """`overall` has each split's coverage, and `by_class` is (splits, classes).

    The maps show the first split, whose `cutoffs` these are and whose test `rows`. It had
    `too_few` calibration rows for a class if the promise can be kept only by always listing it.
    """

    request: SetsRequest
    overall: Floats
    by_class: Floats
    cutoffs: Floats
    rows: Forecast
    on_map: Forecast
    too_few: Bools

    def listed(self, where: Forecast) -> Bools:
        """(points, classes)."""
        return where.proba >= self.cutoffs

    def exact_coverage(self, where: Forecast) -> Floats:
        """At each point, the true probability that the label is in the set."""
        return np.sum(where.truth * self.listed(where), axis=1)

    @property
    def mean_size(self) -> float:
        return float(self.listed(self.rows).sum(axis=1).mean())

    @property
    def share_below(self) -> float:
        """Of the test rows, those that lie where the exact coverage is below the promise."""
        return float(np.mean(self.exact_coverage(self.rows) < self.request.coverage))

    @property
    def worst_tenth(self) -> float:
        """The mean exact coverage of the tenth of the test rows that have the least."""
        exact = np.sort(self.exact_coverage(self.rows))
        return float(exact[: len(exact) // 10].mean())

    def table(self) -> pd.DataFrame:
        listed, exact = self.listed(self.on_map), self.exact_coverage(self.on_map)
        return grid_table(self.request, self.on_map, in_set=listed, exact_coverage=exact)

    def split_table(self) -> pd.DataFrame:
        classes = {f"class_{label}": column for label, column in enumerate(self.by_class.T)}
        return pd.DataFrame({"split": range(N_SPLITS), "overall": self.overall} | classes)


def run_sets(request: SetsRequest, cache: StageCache, progress: Progress = silent) -> Sets:
    found, seed = run_forecasts(request, cache, progress), request.settings["seed"]
    orders = cache.get(("conformal splits", seed), lambda: _shuffles(seed), progress)
    calibrating, testing = np.hsplit(orders, [request.n_calibration])
    y, after, n_classes = found.y, found.after, request.data.n_classes
    cutoffs = np.array(
        [
            set_cutoffs(found.before.proba[rows], y[rows], request.coverage, request.per_class)
            for rows in calibrating
        ]
    )
    own, covered, tested = after.proba[np.arange(len(y)), y], [], []
    for rows, cutoff in zip(testing, cutoffs, strict=True):
        labels = y[rows]
        covered.append(np.bincount(labels, own[rows] >= cutoff[labels], n_classes))
        tested.append(np.bincount(labels, minlength=n_classes))
    with np.errstate(invalid="ignore"):  # A dead zone can swallow a whole class.
        by_class = np.divide(covered, tested)
    first = Forecast(after.proba[testing[0]], after.truth[testing[0]])
    overall = np.sum(covered, axis=1) / testing.shape[1]
    # Even a model that is always sure and right gets a lower cut-off where rows are too few.
    sure = np.ones((request.n_calibration, n_classes))
    too_few = set_cutoffs(sure, y[calibrating[0]], request.coverage, request.per_class) < 1
    return Sets(request, overall, by_class, cutoffs[0], first, found.on_map, too_few)


def _shuffles(seed: int) -> Ints:
    """An order of the held-out rows for each split. The first has them as drawn."""
    orders = np.tile(np.arange(N_HELD_OUT), (N_SPLITS, 1))
    rng = np.random.default_rng([seed, Stream.TRAIN_TEST_SPLIT])
    orders[1:] = rng.permuted(orders[1:], axis=1)
    return orders
