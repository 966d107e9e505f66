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
SEEDS = range(5)
THESIS_LAYERS: dict[str, Any] = {"neural_net.hidden": (30, 100, 50)}
THESIS_NETWORK = THESIS_LAYERS | {"neural_net.training": "thesis"}
FIGURES = {figure.number: figure.link for figure in thesis_figures()}


@dataclass(frozen=True)
class Claim:
    """`measure(base)` gives the number that `what` describes, and `holds` tests one seed's.

    The settings `base` hold the seed and the network. `where` is a figure's number or a link.
    Unless the claim `depends_on_training`, it is measured with only one network.
    """

    text: str
    where: str
    what: str
    measure: Callable[[Settings], float]
    holds: Callable[[float], bool]
    depends_on_training: bool = True


def bases(changes: Mapping[str, Any]) -> list[Settings]:
    """The settings that a measurement starts from, for each seed."""
    return [Settings({"seed": seed, "resolution": 30, **changes}) for seed in SEEDS]


def pipeline(base: Settings, changes: Mapping[str, Any] | None = None, **plain: Any) -> Pipeline:
    return Pipeline.on_toy(base | {**(changes or {}), **plain}, CACHE)


def on_map(run: Pipeline) -> Floats:
    return toy_grid(run.settings).points


def on_rows(run: Pipeline) -> Floats:
    return held_out(run.settings.toy(), run.settings["seed"], EVALUATION_ROWS)[0]


def near_boundary(run: Pipeline, points: Floats, within: float = 0.1) -> np.ndarray:
    return run.predictive(points).max(axis=1) < 0.5 + within


def ratio(scores: Floats, inside: np.ndarray) -> float:
    return float(scores[inside].mean() / scores[~inside].mean())
