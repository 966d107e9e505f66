"""The app's maps, for any model of two features."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from ppu_core.base.arrays import Floats, as_array, as_floats, as_points
from ppu_core.base.columns import column_names
from ppu_core.base.errors import InputError
from ppu_core.experiments.engine.datasets import AXIS_NAMES, Dataset
from ppu_core.experiments.engine.grids import data_grid
from ppu_core.experiments.engine.settings import Settings
from ppu_core.figures.common import layers
from ppu_core.figures.common.maps import LARGE_SIDE, score_limits
from ppu_core.figures.common.plotly_maps import scene_figures
from ppu_core.figures.common.scenes import Cell, Scene
from ppu_core.measures.probabilities import ROUNDING

_SUM_TOLERANCE = 0.01  # Probabilities may be rounded, or in half precision.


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
    """Draw a model's probabilities, or an uncertainty score, over the plane of two features.

    `function` is called once, on a square grid of points around `X`. The rows of `X` are drawn on
    top, coloured by their labels.

    Parameters
    ----------
    function : callable
        Takes points of shape (resolution², 2), as the same kind of data frame if `X` is one. It
        may return probabilities of shape (points, classes), in the order of the sorted labels, as
        `predict_proba` does; these are drawn with the decision boundary. Or it may return scores
        of shape (points,), which are drawn as an uncertainty.
    X : array-like or data frame of shape (rows, 2)
        The rows to show. A data frame's column names label the axes.
    y : array-like of shape (rows,)
        The class label of each row.
    title : str, default=""
        The heading above the map.
    unit : str, default=""
        The label of the colour bar for scores, such as "nats".
    resolution : int, default=100
        The number of grid points along each axis, at least 2.
    zoom : float, default=1.0
        At 1, the map spans 1.2 times the range of each feature. At 0.5, it spans twice as much.

    Returns
    -------
    plotly.graph_objects.Figure
        The map. Call its `show` or `write_html` method to see it.

    Raises
    ------
    InputError
        If `X` is not two columns of finite numbers, if `y` does not have a label per row, if
        `resolution` or `zoom` is out of range, or if `function` returns neither probabilities nor
        one score per point.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = ppu.Toy("moons").sample(100, random_state=0)
    >>> model = LogisticRegression().fit(X, y)
    >>> figure = ppu.draw_map(model.predict_proba, X, y, "Probability", resolution=30)
    >>> figure.data[0].z.shape
    (30, 30)

    A function that returns one number per point is drawn as an uncertainty.

    >>> def error_risk(points):
    ...     return 1 - model.predict_proba(points).max(axis=1)
    >>> figure = ppu.draw_map(error_risk, X, y, "Error risk", unit="probability")
    >>> round(float(figure.data[0].z.max()), 2)
    0.5
    """
    classes, codes = np.unique(as_array(y, "y"), return_inverse=True)
    axes = [str(name) for name in column_names(X) or AXIS_NAMES]
    data = Dataset(as_points(X, 2, "X"), codes, tuple(map(str, classes)), None, (axes[0], axes[1]))
    if codes.shape != (len(data.X),):
        raise InputError("y must hold one label per row of X.")
    grid = data_grid(data, Settings({"resolution": resolution, "zoom": zoom}))
    values = as_floats(function(_like(X, grid.points)), "The function's result")
    if values.shape == (len(grid.points), len(classes)):
        if values.min() < -ROUNDING or not np.allclose(values.sum(axis=1), 1, atol=_SUM_TOLERANCE):
            raise InputError(
                "The function gives a number per class, but not probabilities. Apply a softmax to "
                "logits, or take the mean of scores per label."
            )
        values = values.clip(0, 1)
        under = layers.probability_layers(values, data.class_names)
        over = layers.boundary_layers(grid, values, width=2)
    elif values.shape == (len(grid.points),):
        scale = layers.score_scale(score_limits(values), unit or "score", fit_key="")
        under, over = [layers.image(values, scale)], []
    else:
        raise InputError(
            f"The function must give one number, or {len(classes)} probabilities, per point; "
            f"it gave shape {values.shape}."
        )
    cell = Cell(str(title), grid, [*under, *layers.point_layers(data, rims=True), *over])
    [drawn] = scene_figures(Scene([cell], 1, LARGE_SIDE, data.axis_names))
    return drawn.update_layout(template="plotly_white")


def _like(X: Any, points: Floats) -> Any:
    """Put `points` in the same kind of data frame as `X`, so that a model finds its columns."""
    names = column_names(X)
    if names is None:
        return points
    if isinstance(X, pd.DataFrame):
        return pd.DataFrame(points, columns=X.columns)
    build = getattr(X, "from_pydict", type(X))  # Arrow's way, or polars'.
    return build(dict(zip(names, points.T, strict=True)))
