"""Plots: cells of a scene that have axes of their own, and so follow a slider as maps do."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ppu_core.base.arrays import Floats
from ppu_core.experiments.engine.grids import Grid
from ppu_core.figures.common.scenes import Axis, Cell, Layer, Lines
from ppu_core.figures.common.style import faded


def plot(
    heading: str, x: Axis, y: Axis, layers: Sequence[Layer], readout: str = "", aspect: float = 1
) -> Cell:
    """Make a cell with unequal axes, to stand in a `Scene` alone or beside maps.

    Parameters
    ----------
    heading : str
        Plain text above the plot.
    x, y : Axis
        Their limits should not depend on a slider, so that the axes hold still.
    layers : sequence of Dots, Lines, Marker or Label
        Painted in order. Those with a label go in the plot's legend.
    readout : str
        A short line under the heading, for the numbers of this frame.
    aspect : float
        The width over the height. The scene's `side` is the greatest height.

    Returns
    -------
    Cell
        Maps in the same scene are drawn large, and take the scene's `axis_names`.

    Examples
    --------
    >>> from ppu_core.figures.common.scenes import Dots, Scene
    >>> from ppu_core.figures.common.style import BLUE, INK
    >>> x, y = np.array([0.25, 0.75]), np.array([40.0, 70.0])
    >>> layers = [
    ...     band(x, y - 5, y + 5, BLUE, "interval"),
    ...     line([0, 1], [0, 100], INK, "ideal", dotted=True),
    ...     Dots(points(x, y), BLUE, 0.012, "measured"),
    ... ]
    >>> across = Axis("class", (0, 1), ticks=((0.25, "A"), (0.75, "B")))
    >>> cell = plot("Coverage", across, Axis("%", (0, 100)), layers, "55% in all", aspect=1.5)
    >>> Scene([cell], columns=1, side=300).has_plots
    True
    """
    grid = Grid(x.limits, y.limits, 2)
    return Cell(heading, grid, layers, subheading=readout, axes=(x, y), aspect=aspect)


def points(x: ArrayLike, y: ArrayLike) -> Floats:
    """Pairs of shape (points, 2). Either coordinate may be one number for all."""
    return np.column_stack(np.broadcast_arrays(x, y)).astype(float)


def line(
    x: ArrayLike, y: ArrayLike, colour: str, label: str = "", width: float = 2, dotted: bool = False
) -> Lines:
    """A curve, which a NaN breaks."""
    return Lines(points(x, y), colour, width, label, dotted)


def band(
    x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str, label: str = "", alpha: float = 0.3
) -> Lines:
    """The area between `low` and `high`, in a see-through shade of a hex colour."""
    outline = np.vstack([points(x, low), points(x, high)[::-1]])
    return Lines(outline, colour, 0, label, fill=faded(colour, alpha))
