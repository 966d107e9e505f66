"""The square of points that a map shows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.data.toys import Toy
from ppu_core.experiments.engine.datasets import Dataset
from ppu_core.experiments.engine.settings import Settings

FARTHEST = 1e20  # Room for timestamps in nanoseconds.

# A window's half-width, as a share of the width of what it shows. The excess is its margin.
_TOY_HALF_WIDTH, _TABLE_HALF_WIDTH = 0.55, 0.6


@dataclass(frozen=True)
class Grid:
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    resolution: int

    @property
    def xs(self) -> Floats:
        return np.linspace(*self.x_range, self.resolution)

    @property
    def ys(self) -> Floats:
        return np.linspace(*self.y_range, self.resolution)

    @cached_property
    def points(self) -> Floats:
        """(resolution², 2), with x running fastest."""
        return np.stack(np.meshgrid(self.xs, self.ys), axis=-1).reshape(-1, 2)

    @property
    def precision(self) -> list[float]:
        """About a ten-thousandth of each side. Rounded to this, a clicked point's link is short."""
        return (
            10.0 ** np.floor(np.log10(np.ptp([self.x_range, self.y_range], axis=1)) - 3)
        ).tolist()

    def cell_of(self, point: tuple[float, float]) -> int | None:
        """The place among `points` of the pixel that shows a point, if it is on the map."""
        ranges = zip(point, (self.x_range, self.y_range), strict=True)
        column, row = (
            round((at - low) / (high - low) * (self.resolution - 1)) for at, (low, high) in ranges
        )
        inside = 0 <= column < self.resolution and 0 <= row < self.resolution
        return row * self.resolution + column if inside else None

    def image(self, values: Floats) -> Floats:
        """Values per point as rows of y and columns of x."""
        return values.reshape(self.resolution, self.resolution, *values.shape[1:])


def toy_grid(*experiments: Settings) -> Grid:
    """A window on every one of the experiments' problems, at the first's zoom and resolution.

    It is never smaller than at a problem's defaults, so that shapes visibly shrink within it.
    """
    first = experiments[0]
    corners = np.concatenate([settings.toy().bounds() for settings in experiments])
    usual = max(np.ptp(Toy(settings["problem"]).bounds(), axis=0).max() for settings in experiments)
    half = _TOY_HALF_WIDTH * max(np.ptp(corners, axis=0).max(), usual) / first["zoom"]
    centre = (corners.min(axis=0) + corners.max(axis=0)) / 2
    x_range, y_range = ((round(float(c - half), 3), round(float(c + half), 3)) for c in centre)
    return Grid(x_range, y_range, first["resolution"])


def data_grid(data: Dataset, settings: Settings) -> Grid:
    """A window on a table's rows, with each axis in its column's units."""
    low, high = data.X.min(axis=0), data.X.max(axis=0)
    half = _TABLE_HALF_WIDTH * np.where(high > low, high - low, 1) / settings["zoom"]
    x_range, y_range = (
        (float(c - h), float(c + h)) for c, h in zip((low + high) / 2, half, strict=True)
    )
    return Grid(x_range, y_range, settings["resolution"])
