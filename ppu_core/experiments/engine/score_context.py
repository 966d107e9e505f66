"""The facts that the sentences under a chart of scores are built from."""

from dataclasses import dataclass

from ppu_core.experiments.engine.datasets import reference_rows
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.settings import Settings


@dataclass(frozen=True)
class ReferenceScale:
    """How many reference rows the percentiles rest on, and the highest percentile among them."""

    n_rows: int
    highest: float


@dataclass(frozen=True)
class ScoreContext:
    """`reference` is None for raw scores. `tuned` has the options that a method chose, if any."""

    settings: Settings
    sampling: str
    reference: ReferenceScale | None
    tuned: Settings | None


def score_context(pipeline: Pipeline) -> ScoreContext:
    """Call this once the pipeline has scored something: it then only reads the cache."""
    settings, method = pipeline.settings, pipeline.settings.method
    reference = tuned = None
    if settings["percentile"]:
        rows = reference_rows(pipeline.data, settings["seed"])
        reference = ReferenceScale(len(rows), float(pipeline.scores(rows).max()))
    if settings.options(method).get("automatic"):
        chosen = pipeline.method_options()
        tuned = settings | {f"{method.name}.{name}": value for name, value in chosen.items()}
    return ScoreContext(settings, pipeline.sampling.name, reference, tuned)
