"""A claim, and the pieces that measure one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.datasets import EVALUATION_ROWS, held_out
from ppu_core.experiments.engine.grids import toy_grid
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.settings import Settings
from ppu_core.experiments.studies.lessons import thesis_figures

CACHE = StageCache(1500)
FIGURES = {figure.number: figure.link for figure in thesis_figures()}


@dataclass(frozen=True)
class Claim:
    """`measure(seed)` gives the number that `what` describes, and `holds` tests one seed's.

    `where` is a figure's number or a link.
    """

    text: str
    where: str
    what: str
    measure: Callable[[int], float]
    holds: Callable[[float], bool]


def pipeline(seed: int, changes: Mapping[str, Any] | None = None, **plain: Any) -> Pipeline:
    return Pipeline.on_toy(
        Settings({"seed": seed, "resolution": 50, **(changes or {}), **plain}), CACHE
    )


def on_map(run: Pipeline) -> Floats:
    return toy_grid(run.settings).points


def on_rows(run: Pipeline) -> Floats:
    return held_out(run.settings.toy(), run.settings["seed"], EVALUATION_ROWS)[0]


def near_boundary(run: Pipeline, points: Floats, within: float = 0.1) -> np.ndarray:
    return run.predictive(points).max(axis=1) < 0.5 + within


def ratio(scores: Floats, inside: np.ndarray) -> float:
    return float(scores[inside].mean() / scores[~inside].mean())
