"""The named quantities of the active-learning loop."""

import numpy as np

from ppu_core.base.progress import Progress
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.studies.claims.named import Quantities, computed
from ppu_core.experiments.studies.course.active_learning import LoopRequest, run_loop


def loop_quantities(request: LoopRequest, stages: StageCache, progress: Progress) -> Quantities:
    """Accuracies have a value for each run, and the others one for each query."""
    loop, source = run_loop(request, stages, progress), request.source
    toy = source.toy
    assert toy is not None
    accuracy, queries = loop.accuracy(request.strategy), loop.queries(request.strategy)
    found = {
        "first_accuracy": accuracy[:, 0],
        "accuracy": accuracy[:, -1],
        "from_centre": np.hypot(*(queries - source.X.mean(axis=0)).T),
    }
    # Only when asked for, since a plug-in's problem may not know its true probabilities.
    return computed(found) | {"truth": lambda: toy.posterior(queries).max(axis=1)}
