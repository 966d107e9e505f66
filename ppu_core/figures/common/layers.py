"""The layers that maps are made of."""

import math
from typing import Any

import contourpy
import numpy as np
from plotly.colors import hex_to_rgb, sequential

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.experiments.engine.datasets import Dataset
from ppu_core.experiments.engine.grids import Grid
from ppu_core.figures.common.scenes import (
    Dots,
    Image,
    Layer,
    Limits,
    Lines,
    Readout,
    Rgba,
    Scale,
    css,
    on_background,
)
from ppu_core.figures.common.style import (
    CONTOUR,
    INK,
    PAPER,
    UNCERTAINTY_SCALE,
    class_colour,
    faded,
)

MAX_POINTS_DRAWN = 1500
NOWHERE = np.full((1, 2), np.nan)  # Ends a line, or stands in for a trace with nothing to draw.

_POINT_RADIUS = 0.0068  # Of the map's width.
_FULL_TINT = 0.62  # Lighter than the points, so that they stand out.
_TIE_BREAK = 1e-9
_MIN_GRADIENT_SHARE = 0.002  # Of the steepest gradient on the map.
_FULL_SIZE_POINTS = 500  # Fewer points are drawn larger, and more are drawn smaller.
_SIZE_EXPONENT, _SIZE_RANGE = 0.2, (0.8, 1.6)
_RIM_SCALE = 1.25
_FINE_COVER = 0.022  # The share of a map that its fine points may cover.
_MAX_FINE_RADIUS, _FINE_RIM_SCALE = 0.008, 1.45


def rgba(colour: str, opacity: float = 1) -> Rgba:
    red, green, blue = hex_to_rgb(colour)
    return red, green, blue, opacity


_SCORE_COLOURS = tuple(map(rgba, getattr(sequential, UNCERTAINTY_SCALE)))


def score_scale(limits: Limits, unit: str, fit_key: str, in_footer: bool = False) -> Scale:
    return Scale(_SCORE_COLOURS, *limits, unit, fit_key, in_footer=in_footer)


def bar_colours(scale: Scale) -> list[str]:
    """As they look on a map, in CSS."""
    return [css(on_background(colour, rgba(PAPER))) for colour in scale.colours]


def image(values: Floats | Ints, scale: Scale) -> Image:
    return Image(values.astype(np.float32), scale)


def readout(label: str, values: Floats | Ints, names: tuple[str, ...] = ()) -> Readout:
    return Readout(label, values.astype(np.float32), names)


def probability_layers(proba: Floats, names: tuple[str, ...]) -> list[Layer]:
    """Draw probabilities of shape (points, classes).

    Two classes share one diverging scale. With more, each class has a tint that grows from even
    odds to certainty.
    """
    tints = [rgba(class_colour(label), _FULL_TINT) for label in range(len(names))]
    if len(names) == 2:
        first, second = (on_background(tint, rgba(PAPER)) for tint in tints)
        scale = Scale((first, rgba(PAPER), second), 0, 1, f"probability of {names[1]}")
        return [image(proba[:, 1], scale)]
    return [
        image(values, Scale(((*tint[:3], 0), tint), 1 / len(names), 1, f"p({name})"))
        for values, tint, name in zip(proba.T, tints, names, strict=True)
    ]


def probability_readouts(proba: Floats, names: tuple[str, ...]) -> list[Readout]:
    each = [readout(f"p({name})", values) for name, values in zip(names, proba.T, strict=True)]
    return each[1:] if len(names) == 2 else each


def point_layers(data: Dataset, size: float = 1, rims: bool = False) -> list[Layer]:
    """The training points; of a large sample, the last `MAX_POINTS_DRAWN`."""
    X, y = data.X[-MAX_POINTS_DRAWN:], data.y[-MAX_POINTS_DRAWN:]
    growth = np.clip((_FULL_SIZE_POINTS / max(len(y), 1)) ** _SIZE_EXPONENT, *_SIZE_RANGE)
    radius = float(_POINT_RADIUS * size * growth)
    under: list[Layer] = [Dots(X, faded(INK, 0.7), _RIM_SCALE * radius)] if rims else []
    return under + [
        Dots(X[y == label], class_colour(label), radius, name)
        for label, name in enumerate(data.class_names)
    ]


def fine_point_layers(data: Dataset, labelled: bool = True) -> list[Layer]:
    """The training points over scores, which must show through however many points there are."""
    X, y = data.X[-MAX_POINTS_DRAWN:], data.y[-MAX_POINTS_DRAWN:]
    radius = min(_MAX_FINE_RADIUS, math.sqrt(_FINE_COVER / (math.pi * max(len(y), 1))))
    # A dot that is large enough gets a pale rim, without which blue is lost on the scale's blue.
    rims: list[Layer] = [Dots(X, faded(PAPER, 0.8), _FINE_RIM_SCALE * radius)]
    return rims * (radius == _MAX_FINE_RADIUS) + [
        Dots(X[y == label], class_colour(label), radius, name * labelled)
        for label, name in enumerate(data.class_names)
    ]


def contour_lines(grid: Grid, values: Floats, level: float) -> Floats:
    """Return a contour's vertices, of shape (vertices, 2), with a row of NaN after each line."""
    generator = contourpy.contour_generator(
        grid.xs, grid.ys, grid.image(values), line_type="ChunkCombinedNan"
    )
    found: Any = generator.lines(level)[0]
    return np.vstack([*(part for part in found if part is not None), NOWHERE])


def boundary_lines(grid: Grid, proba: Floats, support: Bools | None = None) -> Floats:
    """Where the leading class changes, for probabilities of shape (points, classes).

    With `support`, only beside the grid points at which it is true.
    """
    lines, by_class = [], proba.T
    for label in range(len(by_class) - 1):
        margin = by_class[label] - np.delete(by_class, label, axis=0).max(axis=0)
        edge = contour_lines(grid, margin, _TIE_BREAK)
        # Where all classes tie, as they do far from a Gaussian process's rows, there is no edge.
        gradient = np.abs(np.gradient(grid.image(margin))).sum(axis=0).ravel()
        edge[_nearest(grid, gradient, edge) < _MIN_GRADIENT_SHARE * gradient.max()] = np.nan
        if label:
            # Edges with earlier classes are drawn already, and twice would fill in the dashes.
            earlier_lead = by_class[:label].max(axis=0) - by_class[label + 1 :].max(axis=0)
            edge[_nearest(grid, earlier_lead, edge) > 0] = np.nan
        if support is not None:
            edge[_nearest(grid, support.astype(float), edge) == 0] = np.nan
        lines.append(edge)
    return np.vstack(lines)


def _nearest(grid: Grid, values: Floats, points: Floats) -> Floats:
    known = np.nan_to_num(points)
    columns, rows = (
        np.searchsorted(ticks, coordinates).clip(max=grid.resolution - 1)
        for ticks, coordinates in zip((grid.xs, grid.ys), known.T, strict=True)
    )
    return grid.image(values)[rows, columns]


def boundary_layers(
    grid: Grid,
    proba: Floats | None,
    truth: Floats | None = None,
    width: float = 1.3,
    support: Bools | None = None,
) -> list[Layer]:
    """The learned boundary as a solid line and the true one dotted, of those that are given."""
    drawn: list[Layer] = []
    if proba is not None:
        drawn.append(Lines(boundary_lines(grid, proba, support), INK, width, "learned boundary"))
    if truth is not None:
        drawn.append(Lines(boundary_lines(grid, truth), INK, width, "true", dotted=True))
    return drawn


def level_layer(grid: Grid, values: Floats, level: float, label: str = "") -> Lines:
    return Lines(contour_lines(grid, values, level), CONTOUR, label=label)


def dead_zone_outline(data: Dataset, colour: str) -> list[Layer]:
    if not (data.toy and data.toy.dead_zone):
        return []
    corners = data.toy.dead_zone * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])
    return [Lines(corners, colour, width=1, dotted=True)]
