"""The named quantities of the calibration page's two views."""

from dataclasses import asdict, replace

from ppu_core.base.progress import Progress
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.studies.calibration.sets import SetsRequest, run_sets
from ppu_core.experiments.studies.calibration.temperature import TemperatureRequest, run_reliability
from ppu_core.experiments.studies.claims.named import Quantities, computed


def temperature_quantities(
    request: TemperatureRequest, stages: StageCache, progress: Progress
) -> Quantities:
    found = run_reliability(request, stages, progress)
    others = {f"best_{name}": value for name, value in asdict(found.best).items()}
    tuned = run_reliability(replace(request, temperature=found.fitted), stages, progress).scores
    others |= {f"fitted_{name}": value for name, value in asdict(tuned).items()}
    maps = {
        "overconfidence": found.overconfidence,
        "confidence": found.on_map.proba.max(axis=1),
        "truth": found.on_map.truth.max(axis=1),
    }
    return computed(asdict(found.scores) | others | {"fitted_temperature": found.fitted} | maps)


def set_quantities(request: SetsRequest, stages: StageCache, progress: Progress) -> Quantities:
    """`coverage` has a value for each split, and `class_coverage` a mean for each class."""
    found = run_sets(request, stages, progress)
    return computed(
        {
            "coverage": found.overall,
            "coverage_spread": found.overall.std(),
            "class_coverage": found.by_class.mean(axis=0),
            "mean_size": found.mean_size,
            "share_below": found.share_below,
            "worst_tenth": found.worst_tenth,
            "exact_coverage": found.exact_coverage(found.on_map),
            "set_size": found.listed(found.on_map).sum(axis=1),
            "truth": found.on_map.truth.max(axis=1),
        }
    )
