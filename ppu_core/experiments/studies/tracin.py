"""TracIn close up: its threshold, and one point's follow-up training."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from ppu_core.base.arrays import Floats
from ppu_core.base.declarations import Choice
from ppu_core.base.progress import Progress, nth_of, silent
from ppu_core.experiments.engine.grids import Grid
from ppu_core.experiments.engine.landscapes import ScoreMap, score_map
from ppu_core.experiments.engine.pipeline import Pipeline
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
    """`losses` has a row per step, from 0. `before` and `after` are the grid's probabilities."""

    point: tuple[float, float]
    label: int
    losses: pd.DataFrame
    before: Floats
    after: Floats


def trace_fine_tuning(
    pipeline: Pipeline, grid: Grid, point: tuple[float, float], label: int
) -> FineTuningTrace:
    """Tell the network that the point has this label, exactly as TracIn does."""
    plan = FineTuning.plan(
        pipeline.network(), pipeline.X, pipeline.data.y, 0, pipeline.method_options()
    )
    copies = plan.copies
    own = copies.inputs(pipeline.data.scaling(np.array([point])))

    def log_proba(parameters: torch.Tensor, inputs: torch.Tensor) -> torch.Tensor:
        return copies.logits(parameters, inputs[None])[0].log_softmax(dim=0, dtype=torch.float64)

    rows = []
    # After a step, the batch that it used; before any, the first.
    batches = [*plan.batches[:1], *plan.batches]
    steps = plan.steps(own, torch.eye(pipeline.data.n_classes)[[label]].to(own))
    for batch, parameters in zip(batches, steps, strict=False):
        losses = -(log_proba(parameters, plan.inputs) * plan.labels).sum(dim=0)
        point_loss = -log_proba(parameters, own)[label, 0]
        rows.append([float(loss) for loss in (point_loss, losses[batch].mean(), losses.mean())])
    inputs = copies.inputs(pipeline.data.scaling(grid.points))
    before, after = (log_proba(p, inputs).exp().T.cpu().numpy() for p in (copies.start, parameters))
    table = pd.DataFrame(rows, columns=["the point", "the batch", "the training set"])
    return FineTuningTrace(point, label, table, before, after)
