"""The app's maps, for anyone's own model."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from ppu_core.base.arrays import Floats, as_array, as_floats, as_points
from ppu_core.base.columns import column_names
from ppu_core.base.errors import InputError
from ppu_core.experiments.engine.datasets import Dataset
from ppu_core.experiments.engine.grids import data_grid
from ppu_core.experiments.engine.settings import Settings
from ppu_core.figures.common import layers
from ppu_core.figures.common.maps import map_figure, score_limits
from ppu_core.figures.common.style import plain
from ppu_core.measures.probabilities import ROUNDING


def draw_map(
    function: Callable[[Any], Any],
    X: ArrayLike,
    y: ArrayLike,
    title: str = "",
    *,
    unit: str = "",
    resolution: int = 100,
    zoom: float = 1.0,
) -> go.Figure:
    """A map of `function` around two-column rows `X`, which are drawn on it with their labels.

    `function` takes (points, 2), as the same kind of data frame if `X` is one. If it gives
    (points, classes), in the order of the sorted labels, those are drawn as probabilities; if one
    number per point, as an uncertainty.
    """
    classes, codes = np.unique(as_array(y, "y"), return_inverse=True)
    axes = [str(name) for name in column_names(X) or ("x₁", "x₂")]
    data = Dataset(as_points(X, 2, "X"), codes, tuple(map(str, classes)), None, (axes[0], axes[1]))
    if codes.shape != (len(data.X),):
        raise InputError("y must hold one label per row of X.")
    grid = data_grid(data, Settings({"resolution": resolution, "zoom": zoom}))
    values = as_floats(function(_like(X, grid.points)), "The function's result")
    if values.shape == (len(grid.points), len(classes)):
        if values.min() < -ROUNDING or not np.allclose(values.sum(axis=1), 1, atol=0.01):
            raise InputError(
                "The function gives a number per class, but not probabilities. Apply a softmax to "
                "logits, or take the mean of scores per label."
            )
        values = values.clip(0, 1)
        under = layers.probability_layers(grid, values, data.class_names)
        over = layers.boundary_layers(grid, values, "boundary")
    elif values.shape == (len(grid.points),):
        bar = layers.colour_bar(plain(unit))
        under = [layers.score_layer(grid, values, score_limits(values), colorbar=bar)]
        over = [layers.click_layer(grid, values, "score")]
    else:
        raise InputError(
            f"The function must give one number, or {len(classes)} probabilities, per point; "
            f"it gave shape {values.shape}."
        )
    drawn = map_figure(plain(title), [*under, *layers.point_layers(grid, data), *over], grid, data)
    return drawn.update_layout(template="plotly_white", width=540)


def _like(X: Any, points: Floats) -> Any:
    """`points` under the column names of `X`, so that a model can match them to its own."""
    names = column_names(X)
    if names is None:
        return points
    if isinstance(X, pd.DataFrame):
        return pd.DataFrame(points, columns=X.columns)
    build = getattr(X, "from_pydict", type(X))  # Arrow's way, or polars'.
    return build(dict(zip(names, points.T, strict=True)))
