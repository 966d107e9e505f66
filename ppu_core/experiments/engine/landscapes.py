"""A classifier's probabilities and a method's scores over a map."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Floats
from ppu_core.base.digests import digest
from ppu_core.base.progress import Progress, portion, silent
from ppu_core.experiments.engine.budget import Work
from ppu_core.experiments.engine.datasets import Dataset, held_out
from ppu_core.experiments.engine.grids import Grid
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.settings import Settings


@dataclass(frozen=True)
class ScoreMap:
    """`scores` run over `grid.points`."""

    settings: Settings
    data: Dataset
    grid: Grid
    scores: Floats

    @property
    def method_title(self) -> str:
        return self.settings.score_title(self.data.n_classes)

    @property
    def ceiling(self) -> float | None:
        """The highest score possible, if there is one."""
        if self.settings["percentile"]:
            return 100
        highest = self.settings.method.ceiling
        return None if highest is None else highest(self.data.n_classes)


@dataclass(frozen=True)
class Landscape(ScoreMap):
    """With the members' probabilities, their mean and, if there is a generator, the truth."""

    members: Floats
    proba: Floats
    truth: Floats | None

    def table(self) -> pd.DataFrame:
        """A row per grid point. A user's table lends the names of its columns and classes."""
        data = self.data
        axes = data.axis_names if data.origin else ("x1", "x2")
        classes = data.class_names if data.origin else range(data.n_classes)
        named = list(zip(axes, self.grid.points.T, strict=True))
        for prefix, proba in (("p", self.proba), ("true_p", self.truth)):
            if proba is not None:
                named += zip((f"{prefix}_{label}" for label in classes), proba.T, strict=True)
        columns: dict[str, Floats] = {}
        for name, values in (*named, (self.settings.method.name, self.scores)):
            while name in columns:  # A table's column may have any name, or be on both axes.
                name += "_"
            columns[name] = values
        return pd.DataFrame(columns)


def landscape_work(pipeline: Pipeline, grid: Grid) -> Work:
    return Work(
        pipeline.settings, len(pipeline.data.y), grid.resolution**2, pipeline.data.n_classes
    )


def score_map(pipeline: Pipeline, grid: Grid, progress: Progress = silent) -> ScoreMap:
    return ScoreMap(pipeline.settings, pipeline.data, grid, pipeline.scores(grid.points, progress))


def landscape(pipeline: Pipeline, grid: Grid, progress: Progress = silent) -> Landscape:
    seconds = landscape_work(pipeline, grid).seconds()
    midway = seconds.training / seconds.total
    members = pipeline.proba(grid.points, portion(progress, 0, midway))
    scores = pipeline.scores(grid.points, portion(progress, midway, 1))
    truth = true_proba(pipeline, grid.points)
    return Landscape(
        pipeline.settings, pipeline.data, grid, scores, members, members.mean(axis=0), truth
    )


def true_proba(pipeline: Pipeline, points: Floats) -> Floats | None:
    """None for rows without a generator, and for a generator without a truth."""
    toy = pipeline.data.toy
    return required_truth(pipeline, points) if toy and toy.has_truth else None


def required_truth(pipeline: Pipeline, points: Floats) -> Floats:
    """For a study of a toy problem that means nothing without it. May raise `InputError`."""
    toy = pipeline.data.toy
    assert toy is not None
    return pipeline.cache.get((repr(toy), digest(points)), lambda: toy.posterior(points))


@dataclass(frozen=True)
class Accuracy:
    """`reached` is of the members' mean, and `per_member` the average of each member alone."""

    reached: float
    best: float
    per_member: float


def accuracy(pipeline: Pipeline, progress: Progress = silent) -> Accuracy | None:
    """Of the members' mean on held-out rows, if there is a generator with a truth.

    Each prediction earns its true probability of being right. That is accuracy without the luck
    of the labels, so it never exceeds the best possible.
    """
    if pipeline.data.toy is None or not pipeline.data.toy.has_truth:
        return None
    points, _ = held_out(pipeline.data.toy, pipeline.settings["seed"])
    truth = required_truth(pipeline, points)
    members = pipeline.proba(points, progress)

    def earned(proba: Floats) -> float:
        return float(truth[np.arange(len(points)), proba.argmax(axis=-1)].mean())

    return Accuracy(earned(members.mean(axis=0)), earned(truth), earned(members))
