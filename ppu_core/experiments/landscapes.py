"""A classifier's probabilities and a method's scores over a map."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Floats
from ppu_core.base.progress import Progress, portion, silent
from ppu_core.experiments.budget import Work
from ppu_core.experiments.cache import digest
from ppu_core.experiments.datasets import HELD_OUT_ROWS, Dataset, held_out
from ppu_core.experiments.grids import Grid
from ppu_core.experiments.learner import Learner
from ppu_core.experiments.settings import Settings

_WORTH_A_DRAFT_SECONDS = 0.45
_DRAFT_MEMBERS, _DRAFT_RESOLUTION = 8, 25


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
        """A row per grid point."""
        columns = dict(zip(("x1", "x2"), self.grid.points.T, strict=True))
        for prefix, proba in (("p", self.proba), ("true_p", self.truth)):
            if proba is not None:
                columns |= {f"{prefix}_{label}": values for label, values in enumerate(proba.T)}
        return pd.DataFrame(columns | {self.settings.method.name: self.scores})


def landscape_work(learner: Learner, grid: Grid) -> Work:
    return Work(learner.settings, len(learner.data.y), grid.resolution**2, learner.data.n_classes)


def score_map(learner: Learner, grid: Grid, progress: Progress = silent) -> ScoreMap:
    return ScoreMap(learner.settings, learner.data, grid, learner.scores(grid.points, progress))


def landscape(learner: Learner, grid: Grid, progress: Progress = silent) -> Landscape:
    training, scoring = landscape_work(learner, grid).seconds().values()
    midway = training / (training + scoring)
    members = learner.proba(grid.points, portion(progress, 0, midway))
    scores = learner.scores(grid.points, portion(progress, midway, 1))
    truth = true_proba(learner, grid.points)
    return Landscape(
        learner.settings, learner.data, grid, scores, members, members.mean(axis=0), truth
    )


def draft_of(learner: Learner, grid: Grid) -> tuple[Learner, Grid] | None:
    """A much cheaper version to show first, if the full one is slow and not ready yet."""
    training, scoring = landscape_work(learner, grid).seconds().values()
    slow_members = training > _WORTH_A_DRAFT_SECONDS and not learner.has_proba(grid.points)
    slow_scores = scoring > _WORTH_A_DRAFT_SECONDS and not learner.has_scores(grid.points)
    fewer = slow_members and learner.settings["n_members"] > 2 * _DRAFT_MEMBERS
    coarser = slow_scores and grid.resolution > 1.5 * _DRAFT_RESOLUTION
    if not (fewer or coarser):
        return None
    return (
        learner.but({"n_members": _DRAFT_MEMBERS}) if fewer else learner,
        replace(grid, resolution=_DRAFT_RESOLUTION) if coarser else grid,
    )


def true_proba(learner: Learner, points: Floats) -> Floats | None:
    toy = learner.data.toy
    if toy is None:
        return None
    return learner.cache.get((repr(toy), digest(points)), lambda: toy.posterior(points))


@dataclass(frozen=True)
class Accuracy:
    reached: float
    best: float
    n_rows: int = HELD_OUT_ROWS


def accuracy(learner: Learner, progress: Progress = silent) -> Accuracy | None:
    """Of the members' mean on held-out rows, if there is a generator.

    Each prediction earns its true probability of being right. That is accuracy without the luck
    of the labels, so it never exceeds the best possible.
    """
    if learner.data.toy is None:
        return None
    points, _ = held_out(learner.data.toy, learner.settings["seed"])
    truth = true_proba(learner, points)
    assert truth is not None
    predicted = learner.proba(points, progress).mean(axis=0).argmax(axis=1)
    return Accuracy(truth[np.arange(len(points)), predicted].mean(), truth.max(axis=1).mean())
