"""The named quantities of the regression page: curves, with a value at each x."""

from collections.abc import Callable
from typing import Any

from ppu_core.base.progress import Progress
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.studies.regression import RegressionRequest, run_regression


def regression_quantities(
    request: RegressionRequest, stages: StageCache, progress: Progress
) -> dict[str, Callable[[], Any]]:
    curves = run_regression(request, stages, progress).curves
    return {name: values.copy for name, values in curves.items()}
