"""Maps of total, aleatoric and epistemic uncertainty."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.base.progress import Progress, nth_of, silent
from ppu_core.experiments.engine.budget import check_budget
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.landscapes import (
    Landscape,
    ScoreMap,
    landscape,
    landscape_work,
    score_map,
)
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.requests import MapRequest, Point, run_each
from ppu_core.experiments.engine.score_context import ScoreContext, score_context
from ppu_core.experiments.studies.second_order.families import FAMILY, MEASURE_FAMILIES
from ppu_core.measures.losses import LOSS
from ppu_core.models.samplings import BOOTSTRAP

_LINEAR_CLASSIFIER = "logistic"


@dataclass(frozen=True)
class PartsRequest(MapRequest):
    """`beside_linear` adds a first row for a linear model, which stands for a strong prior."""

    family: str = FAMILY.default
    loss: str = LOSS.default
    beside_linear: bool = False
    point: Point | None = None


@dataclass(frozen=True)
class PartsRow:
    """One classifier's probabilities, and its total, aleatoric and epistemic maps."""

    landscape: Landscape
    parts: tuple[ScoreMap, ...]


@dataclass(frozen=True)
class PartsAtPoint:
    """The three parts at one point, and the members' probabilities there: (members, classes)."""

    point: Point
    parts: tuple[float, ...]
    members: Floats


@dataclass(frozen=True)
class PartMaps:
    request: PartsRequest
    rows: tuple[PartsRow, ...]
    context: ScoreContext
    at_point: PartsAtPoint | None


def run_part_maps(
    request: PartsRequest, cache: StageCache, progress: Progress = silent
) -> PartMaps:
    # The method decides an automatic source, and every panel must show the same members.
    chosen = request.pipeline(cache).but({"method": MEASURE_FAMILIES[request.family].method})
    pipelines = [_linear(chosen), chosen] if request.beside_linear else [chosen]
    check_budget(landscape_work(pipeline, request.grid) for pipeline in pipelines)
    rows = run_each(pipelines, partial(_row, request), tuple, progress)
    parts = _part_pipelines(request, chosen)
    at_point = _at_point(request.point, chosen, parts) if request.point else None
    panels = [(p, request.grid.points) for row in pipelines for p in _part_pipelines(request, row)]
    return PartMaps(request, rows, score_context(parts[0], panels), at_point)


def _linear(chosen: Pipeline) -> Pipeline:
    """A source that needs another classifier would bring it along, so the bootstrap stands in."""
    source = chosen.sampling if chosen.sampling.works_with(_LINEAR_CLASSIFIER) else BOOTSTRAP
    return chosen.but({"classifier": _LINEAR_CLASSIFIER, "sampling": source.name})


def _row(request: PartsRequest, pipeline: Pipeline, progress: Progress) -> PartsRow:
    parts = _part_pipelines(request, pipeline)
    maps = tuple(
        score_map(part, request.grid, nth_of(progress, index, len(parts)))
        for index, part in enumerate(parts)
    )
    return PartsRow(landscape(pipeline, request.grid), maps)


def _at_point(point: Point, chosen: Pipeline, parts: list[Pipeline]) -> PartsAtPoint:
    points = np.array([point])
    values = tuple(float(part.scores(points)[0]) for part in parts)
    return PartsAtPoint(point, values, chosen.proba(points)[:, 0])


def _part_pipelines(request: PartsRequest, pipeline: Pipeline) -> list[Pipeline]:
    family = MEASURE_FAMILIES[request.family]
    return [
        pipeline.but(
            {"method": family.method}
            | {f"{family.method}.{name}": v for name, v in options.items()}
        )
        for options in family.options(request.loss)
    ]
