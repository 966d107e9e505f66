"""Small inputs whose values are known by hand. Nothing is symmetric, so a swap or a flip shows."""

import numpy as np
import pytest
from scipy.special import expit

from ppu_core.experiments.engine.datasets import Dataset
from ppu_core.experiments.engine.grids import Grid
from ppu_core.experiments.engine.landscapes import Landscape
from ppu_core.experiments.engine.settings import Settings


@pytest.fixture
def grid():
    return Grid((0, 4), (10, 18), 21)


@pytest.fixture
def data():
    return Dataset(np.array([[1.0, 12], [3, 11], [3.4, 16]]), np.array([0, 1, 1]), ("no", "yes"))


@pytest.fixture
def landscape(grid, data):
    """Scores of x + 10 y. The learned boundary is x = 1.5, and the true one y = 13."""
    x, y = grid.points.T
    learned, truth = (np.column_stack([expit(-odds), expit(odds)]) for odds in (x - 1.5, y - 13))
    return Landscape(Settings(), data, grid, x + 10 * y, learned[None], learned, truth)


@pytest.fixture
def pixels():
    """A function that gives the x and the y at which Plotly draws each of a heatmap's values."""

    def positions(trace):
        rows, columns = np.indices(trace.z.shape)
        return trace.x0 + columns * trace.dx, trace.y0 + rows * trace.dy

    return positions


@pytest.fixture
def traces():
    """A function that gives a figure's traces with the given properties, in order."""
    return lambda figure, **properties: list(figure.select_traces(properties))


@pytest.fixture
def layers():
    """A function that gives a cell's layers of one kind with the given properties, in order."""

    def select(cell, kind, **properties):
        alike = (layer for layer in cell.layers if isinstance(layer, kind))
        return [one for one in alike if all(getattr(one, k) == v for k, v in properties.items())]

    return select
