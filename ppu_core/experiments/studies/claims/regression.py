"""The named quantities of the regression page: curves, with a value at each x."""

from ppu_core.base.progress import Progress
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.studies.claims.named import Quantities, computed
from ppu_core.experiments.studies.regression import RegressionRequest, run_regression


def regression_quantities(
    request: RegressionRequest, stages: StageCache, progress: Progress
) -> Quantities:
    return computed(run_regression(request, stages, progress).curves)
