"""Adding and erasing training points. The list of edits travels in the link."""

import math
from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.base.declarations import Parameter
from ppu_core.base.errors import InputError
from ppu_core.experiments.engine.datasets import MIN_ROWS, Dataset
from ppu_core.experiments.engine.grids import FARTHEST, Grid
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.measures.second_order import Parts, second_order

ERASE, TRUE_LABELS = "erase", "true"
POINTS_PER_CLICK = 20
MAX_EDITS = 100

BRUSH_SHARE = 0.07  # Of the map's width.
_MAX_RADIUS = 1e6
_PROBE_POINTS = 100  # Where the uncertainty under a brush is measured.


@dataclass(frozen=True)
class Edit:
    """`action` is `ERASE`, `TRUE_LABELS` or a class's number. `radius` is in the models' units."""

    action: str
    x: float
    y: float
    radius: float

    @classmethod
    def at(cls, action: str, point: tuple[float, float], grid: Grid, data: Dataset) -> "Edit":
        radius = BRUSH_SHARE * np.ptp(grid.x_range) / data.scaling.scale[0]
        return cls(action, *point, float(f"{radius:.2g}"))

    def scatter(self, data: Dataset, count: int, rng: np.random.Generator) -> Floats:
        """Points spread evenly over the brush."""
        angle, reach = rng.uniform(0, 2 * np.pi, count), self.radius * np.sqrt(rng.random(count))
        offsets = np.column_stack([reach * np.cos(angle), reach * np.sin(angle)])
        return offsets * data.scaling.scale + (self.x, self.y)


class _Edits(Parameter):
    def check(self, value: Any) -> tuple[Edit, ...]:
        try:
            edits = tuple(
                Edit(action, float(x), float(y), float(radius))
                for action, x, y, radius in (text.split("_") for text in value.split("~") if text)
            )
        except ValueError:
            raise InputError("An edit is an action, a place and a radius.") from None
        for edit in edits:
            known = edit.action in (ERASE, TRUE_LABELS, *"0123456789")
            sane = math.hypot(edit.x, edit.y) < FARTHEST and 0 < edit.radius < _MAX_RADIUS
            if not (known and sane) or len(edits) > MAX_EDITS:
                raise InputError("An edit is out of range.")
        return edits

    def spell(self, value: tuple[Edit, ...]) -> str:
        return "~".join("{}_{:.12g}_{:.12g}_{:g}".format(*astuple(edit)) for edit in value)


EDITS = _Edits("edits", "Edits", ())


def edited(data: Dataset, edits: tuple[Edit, ...]) -> Dataset:
    """The rows after the edits, which are then no longer a sample of their generator."""
    X, y = data.X, data.y
    for index, edit in enumerate(edits):
        rng = np.random.default_rng(index)
        if edit.action == ERASE:
            kept = np.hypot(*((X - (edit.x, edit.y)) / data.scaling.scale).T) > edit.radius
            X, y = X[kept], y[kept]
            continue
        points = edit.scatter(data, POINTS_PER_CLICK, rng)
        if edit.action != TRUE_LABELS:
            labels = np.full(len(points), min(int(edit.action), data.n_classes - 1))
        elif data.toy:
            labels = rng.multinomial(1, data.toy.posterior(points)).argmax(axis=1)
        else:
            continue
        X, y = np.vstack([X, points]), np.concatenate([y, labels])
    if len(y) < MIN_ROWS:
        raise InputError("Almost every point is erased. Undo, or raise the sample size.")
    return replace(data, X=X, y=y, toy=None) if edits else data


def around(pipeline: Pipeline, edit: Edit) -> Parts:
    """The members' uncertainty over an edit's brush."""
    points = edit.scatter(pipeline.data, _PROBE_POINTS, np.random.default_rng(0))
    return second_order(pipeline.proba(points))
