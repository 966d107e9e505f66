"""The facts that the sentences under a chart of scores are built from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.experiments.engine.datasets import reference_rows
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.settings import Settings
from ppu_core.measures.probabilities import FLOOR

MILD_FLOOR = 0.01  # What stands in for a floored probability, to see how much the floor matters.

_HIGHEST_SHARE = 0.05  # Of the points. These set the top of a colour scale.
_MAX_POINTS_RESCORED = 100


@dataclass(frozen=True)
class ReferenceScale:
    """How many reference rows the percentiles rest on, and the highest percentile among them."""

    n_rows: int
    highest: float


@dataclass(frozen=True)
class FloorEffect:
    """The share of one panel's highest scores that goes if floored members say `MILD_FLOOR`."""

    settings: Settings
    n_classes: int
    share: float


@dataclass(frozen=True)
class ScoreContext:
    """`reference` is None for raw scores. `tuned` has the options that a method chose, if any."""

    settings: Settings
    sampling: str
    reference: ReferenceScale | None
    tuned: Settings | None
    floor_effects: tuple[FloorEffect, ...] = ()


def score_context(
    pipeline: Pipeline, panels: Sequence[tuple[Pipeline, Floats]] = ()
) -> ScoreContext:
    """Call this once the chart is scored. `panels` are its pipelines, each with its points."""
    settings, method = pipeline.settings, pipeline.settings.method
    reference = tuned = None
    if settings["percentile"]:
        rows = reference_rows(pipeline.data, settings["seed"])
        reference = ReferenceScale(len(rows), float(pipeline.scores(rows).max()))
    if method.tune and settings.options(method)["automatic"]:
        chosen = pipeline.method_options()
        tuned = settings | {f"{method.name}.{name}": value for name, value in chosen.items()}
    effects = tuple(
        FloorEffect(panel.settings, panel.data.n_classes, _floor_share(panel, points))
        for panel, points in panels
    )
    return ScoreContext(settings, pipeline.sampling.name, reference, tuned, effects)


def _floor_share(pipeline: Pipeline, points: Floats) -> float:
    method = pipeline.settings.method
    options = pipeline.settings.options(method)
    if not method.takes_logs(**options):
        return 0.0
    scores = pipeline.raw_scores(points)
    highest = np.argsort(-scores)[: max(1, round(_HIGHEST_SHARE * len(scores)))]
    highest = highest[:: -(-len(highest) // _MAX_POINTS_RESCORED)]
    members = pipeline.proba(points)[:, highest]
    if members.min() >= FLOOR or not scores[highest].any():
        return 0.0
    mild = np.where(members < FLOOR, MILD_FLOOR, members)
    inputs: dict[str, object] = {"proba": mild / mild.sum(axis=2, keepdims=True)}
    if "estimated_truth" in method.needs:
        inputs["estimated_truth"] = pipeline.estimated_truth(points[highest])
    return float(1 - method.score(**inputs, **options).sum() / scores[highest].sum())
