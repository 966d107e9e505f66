"""TracIn close up: a map per label, its threshold, and fine-tuning on one point."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import torch

from ppu_core.base.arrays import Floats
from ppu_core.base.declarations import Choice
from ppu_core.base.progress import Progress, nth_of, silent
from ppu_core.experiments.engine.budget import Work, check_budget
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.grids import Grid
from ppu_core.experiments.engine.landscapes import ScoreMap, score_map
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.requests import MapRequest, Point, run_each
from ppu_core.experiments.engine.score_context import ScoreContext, score_context
from ppu_core.measures.probabilities import TINY
from ppu_core.measures.tracin import FineTuning

HIGHEST_TRAINING_SCORES = 20

THESIS_VALUES = {
    "tracin.iterations": (1, 3, 5, 7),
    "tracin.learning_rate": (0.1, 0.01, 0.001, 0.0001),
    "tracin.batch_fraction": (0.01, 0.1, 0.25, 0.5),
}
VARIED = Choice(
    "vary",
    "Side by side",
    "nothing",
    {"nothing": "One setting"}
    | dict(zip(THESIS_VALUES, ("Iterations", "Rates", "Batches"), strict=True)),
)


@dataclass(frozen=True)
class Thresholded:
    map: ScoreMap
    training: Floats

    @property
    def threshold(self) -> float:
        """The thesis's: the mean of the highest training scores."""
        return float(np.sort(self.training)[-HIGHEST_TRAINING_SCORES:].mean())


def thresholded(pipeline: Pipeline, grid: Grid, progress: Progress = silent) -> Thresholded:
    shown = score_map(pipeline, grid, nth_of(progress, 0, 2))
    return Thresholded(shown, pipeline.scores(pipeline.data.X, nth_of(progress, 1, 2)))


@dataclass(frozen=True)
class FineTuningTrace:
    """`losses` has a row per step from 0, and columns for the point, the batch and all rows.

    `before` and `after` are the grid's probabilities.
    """

    point: Point
    label: int
    losses: pd.DataFrame
    before: Floats
    after: Floats

    @property
    def point_losses(self) -> Floats:
        return self.losses.iloc[:, 0].to_numpy()

    @property
    def log_loss(self) -> Floats:
        """What each grid point would cost after the last step, if it had the point's label."""
        return -np.log(np.maximum(self.after[:, self.label], TINY))


def trace_fine_tuning(pipeline: Pipeline, grid: Grid, point: Point, label: int) -> FineTuningTrace:
    """Tell the network that the point has this label, exactly as TracIn does."""
    plan = FineTuning.plan(
        pipeline.network(), pipeline.X, pipeline.data.y, 0, pipeline.method_options()
    )
    copies = plan.copies
    point_inputs = copies.inputs(pipeline.data.scaling(np.array([point])))

    def log_proba(parameters: torch.Tensor, inputs: torch.Tensor) -> torch.Tensor:
        return copies.logits(parameters, inputs[None])[0].log_softmax(dim=0, dtype=torch.float64)

    rows = []
    # After a step, the batch that it used; before any, the first.
    batches = [*plan.batches[:1], *plan.batches]
    steps = plan.steps(point_inputs, torch.eye(pipeline.data.n_classes)[[label]].to(point_inputs))
    for batch, parameters in zip(batches, steps, strict=False):
        losses = -(log_proba(parameters, plan.inputs) * plan.labels).sum(dim=0)
        point_loss = -log_proba(parameters, point_inputs)[label, 0]
        rows.append([float(loss) for loss in (point_loss, losses[batch].mean(), losses.mean())])
    inputs = copies.inputs(pipeline.data.scaling(grid.points))
    before, after = (log_proba(p, inputs).exp().T.cpu().numpy() for p in (copies.start, parameters))
    table = pd.DataFrame(rows, columns=["the point", "the batch", "the training set"])
    return FineTuningTrace(point, label, table, before, after)


@dataclass(frozen=True)
class TracInRequest(MapRequest):
    """`varied` is a key of `THESIS_VALUES`, whose threshold maps then stand side by side.

    `point` and `label` say what to trace the fine-tuning on.
    """

    varied: str = VARIED.default
    shared_scale: bool = True
    point: Point | None = None
    label: int = 0


@dataclass(frozen=True)
class LabelMaps:
    """A map for each label that the network could be told, and their mean."""

    request: TracInRequest
    by_label: tuple[ScoreMap, ...]
    mean: ScoreMap
    context: ScoreContext


@dataclass(frozen=True)
class ThresholdMaps:
    """A panel per value of the varied setting, or just one. `context` is the first panel's."""

    request: TracInRequest
    panels: tuple[Thresholded, ...]
    context: ScoreContext


@dataclass(frozen=True)
class TracedPoint:
    request: TracInRequest
    trace: FineTuningTrace


def run_label_maps(
    request: TracInRequest, cache: StageCache, progress: Progress = silent
) -> LabelMaps:
    pipeline, grid = request.pipeline(cache), request.grid
    check_budget([_work(pipeline, len(grid.points))])
    mean = score_map(pipeline, grid, progress)
    by_label = tuple(
        replace(mean, scores=pipeline.scores(grid.points, label=label))
        for label in range(request.data.n_classes)
    )
    return LabelMaps(request, by_label, mean, score_context(pipeline))


def run_threshold_maps(
    request: TracInRequest, cache: StageCache, progress: Progress = silent
) -> ThresholdMaps:
    chosen, grid = request.pipeline(cache), request.grid
    values = THESIS_VALUES.get(request.varied, ())
    pipelines = [chosen.but({request.varied: value}) for value in values] or [chosen]
    check_budget(_work(pipeline, len(grid.points) + len(request.data.y)) for pipeline in pipelines)
    return run_each(
        pipelines,
        lambda pipeline, step: thresholded(pipeline, grid, step),
        lambda done: ThresholdMaps(request, done, score_context(pipelines[0])),
        progress,
    )


def run_trace(
    request: TracInRequest, cache: StageCache, progress: Progress = silent
) -> TracedPoint | None:
    """Fine-tune on the request's point, if it has one."""
    if request.point is None:
        return None
    pipeline = request.pipeline(cache)
    check_budget([_work(pipeline, 1)])
    pipeline.network(progress)
    pipeline.method_options(progress)
    trace = trace_fine_tuning(pipeline, request.grid, request.point, request.label)
    return TracedPoint(request, trace)


def _work(pipeline: Pipeline, n_points: int) -> Work:
    data = pipeline.data
    return Work(pipeline.settings, len(data.y), n_points, data.n_classes, needs_members=False)
