"""The traces that maps are made of."""

from dataclasses import replace
from typing import Any

import contourpy
import numpy as np
from plotly.colors import find_intermediate_color, hex_to_rgb, label_rgb

from ppu_core.base.arrays import Floats, Ints
from ppu_core.data.shapes import on_circle
from ppu_core.experiments.engine.datasets import Dataset
from ppu_core.experiments.engine.grids import Grid
from ppu_core.figures.common.style import (
    CONTOUR,
    GREY,
    INK,
    PAPER,
    UNCERTAINTY_SCALE,
    Trace,
    axis,
    class_colour,
    faded,
    plain,
)

MAX_POINTS_DRAWN = 1500

_TARGETS_PER_SIDE = 35
_POINT_RADIUS = 0.0068  # Of the map's width.
_STRIP_WIDTH = 0.04  # Visiting points strip by strip keeps the path short.
_FULL_TINT = 0.62  # Lighter than the points, so that they stand out.
_TIE_BREAK = 1e-9
_MIN_GRADIENT_SHARE = 0.002  # Of the steepest gradient on the map.
_FULL_SIZE_POINTS = 500  # Fewer points are drawn larger, and more are drawn smaller.
_SIZE_EXPONENT, _SIZE_RANGE = 0.2, (0.8, 1.6)
_MAX_OCTAGONS = 200  # More points are drawn as hexagons, which is quicker.
_RIM_SCALE = 1.25
NOWHERE = np.full((1, 2), np.nan)  # For a trace that only adds a legend entry or a colour bar.


def map_axes(grid: Grid, data: Dataset) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return fixed axes that make the map square. A toy problem gets equal units on both."""
    fixed = {
        "fixedrange": True,
        "showgrid": False,
        "constrain": "domain",
        "constraintoward": "right",
    }
    ratio = np.ptp(grid.x_range) / np.ptp(grid.y_range)
    x_name, y_name = map(plain, data.axis_names)
    square = {"scaleanchor": "x", "scaleratio": ratio, "constraintoward": "top"}
    return axis(x_name, range=grid.x_range, **fixed), axis(
        y_name, range=grid.y_range, **fixed | square
    )


def colour_bar(name: str, **more: Any) -> dict[str, Any]:
    return {"title": {"text": name, "side": "right"}, "thickness": 12, "xpad": 4, "ypad": 0} | more


def heatmap(grid: Grid, values: Floats | Ints, **style: Any) -> Trace:
    (x0, x1), (y0, y1), steps = grid.x_range, grid.y_range, grid.resolution - 1
    place = {"x0": x0, "dx": (x1 - x0) / steps, "y0": y0, "dy": (y1 - y0) / steps}
    z = grid.image(values.astype(np.float32))
    return {"type": "heatmap", "z": z, "zsmooth": "fast", "hoverinfo": "skip"} | place | style


def score_layer(grid: Grid, scores: Floats, limits: tuple[float, float], **style: Any) -> Trace:
    low, high = limits
    return heatmap(grid, scores, colorscale=UNCERTAINTY_SCALE, zmin=low, zmax=high, **style)


def paper_layer(grid: Grid) -> Trace:
    """A blank map, which is the same in both themes."""
    paper = [[0, PAPER], [1, PAPER]]
    return heatmap(replace(grid, resolution=2), np.zeros(4), colorscale=paper, showscale=False)


def probability_layers(
    grid: Grid, proba: Floats, names: tuple[str, ...], bars: bool = True
) -> list[Trace]:
    """Draw probabilities of shape (points, classes).

    Two classes share one diverging scale. With more, each class has a tint that grows from even
    odds to certainty.
    """
    n_classes = len(names)
    if n_classes == 2:
        stops = [[0, _tint(0)], [0.5, PAPER], [1, _tint(1)]]
        bar = colour_bar(f"probability of {plain(names[1])}")
        scale = {"colorscale": stops, "zmin": 0, "zmax": 1, "colorbar": bar, "showscale": bars}
        return [heatmap(grid, proba[:, 1], **scale)]
    even, layers = 1 / n_classes, [paper_layer(grid)]
    for label, name in enumerate(names):
        overlay = [[0, faded(class_colour(label), 0)], [1, faded(class_colour(label), _FULL_TINT)]]
        layers.append(
            heatmap(grid, proba[:, label], colorscale=overlay, zmin=even, zmax=1, showscale=False)
        )
        if bars:
            # A transparent overlay's colour bar would show the page, not the map's background.
            place = {"len": even - 0.04, "y": 1 - label * even, "yanchor": "top"}
            bar = colour_bar(f"p({plain(name)})", tickvals=[0.5, 1], **place)
            key = {"colorscale": [[0, PAPER], [1, _tint(label)]], "cmin": even, "cmax": 1}
            marker = key | {"color": [1], "colorbar": bar}
            layers.append(scatter(NOWHERE, mode="markers", marker=marker, showlegend=False))
    return layers


def _tint(label: int) -> str:
    ends = (label_rgb(hex_to_rgb(colour)) for colour in (PAPER, class_colour(label)))
    return find_intermediate_color(*ends, _FULL_TINT, colortype="rgb")


def point_layers(grid: Grid, data: Dataset, size: float = 1, legend: bool = True) -> list[Trace]:
    """The training points; of a large sample, the last `MAX_POINTS_DRAWN`.

    Each class is one filled path of small polygons, which draws far quicker than a marker each.
    The path goes from one to the next and back the same way, which encloses nothing.
    """
    X, y = data.X[-MAX_POINTS_DRAWN:], data.y[-MAX_POINTS_DRAWN:]
    growth = np.clip((_FULL_SIZE_POINTS / max(len(y), 1)) ** _SIZE_EXPONENT, *_SIZE_RANGE)
    radius = _POINT_RADIUS * size * growth
    corners = 8 if len(y) <= _MAX_OCTAGONS else 6
    outline = on_circle(np.arange(corners + 1) % corners * 2 * np.pi / corners) * np.ptp(
        [grid.x_range, grid.y_range], axis=1
    )

    def dots(points: Floats, dot_radius: float, colour: str) -> Trace:
        strips = np.round(points[:, 0] / np.ptp(grid.x_range) / _STRIP_WIDTH)
        rings = points[np.lexsort((points[:, 1], strips)), None] + dot_radius * outline
        path = np.vstack([rings.reshape(-1, 2), rings[::-1, 0]])
        style = {"fill": "toself", "fillcolor": colour, "line": {"simplify": False}}
        return scatter(path, mode="none", showlegend=False, **style)

    traces = [dots(X, _RIM_SCALE * radius, faded(INK, 0.7))] if legend else []
    for label, name in enumerate(data.class_names):
        colour = class_colour(label)
        traces.append(dots(X[y == label], radius, colour))
        if legend:
            traces.append(
                scatter(
                    NOWHERE, mode="markers", name=plain(name), marker={"color": colour, "size": 9}
                )
            )
    return traces


def scatter(points: Floats, **style: Any) -> Trace:
    x, y = points.astype(np.float32).T
    return {"type": "scatter", "x": x, "y": y, "hoverinfo": "skip"} | style


def contour_lines(grid: Grid, values: Floats, level: float) -> Floats:
    """Return a contour's vertices, of shape (vertices, 2), with a row of NaN after each line."""
    generator = contourpy.contour_generator(
        grid.xs, grid.ys, grid.image(values), line_type="ChunkCombinedNan"
    )
    found: Any = generator.lines(level)[0]
    return np.vstack([*(part for part in found if part is not None), NOWHERE])


def boundary_lines(grid: Grid, proba: Floats) -> Floats:
    """Where the leading class changes, for probabilities of shape (points, classes)."""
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
        lines.append(edge)
    return np.vstack(lines)


def _nearest(grid: Grid, values: Floats, points: Floats) -> Floats:
    known = np.nan_to_num(points)
    columns, rows = (
        np.searchsorted(ticks, coordinates).clip(max=grid.resolution - 1)
        for ticks, coordinates in zip((grid.xs, grid.ys), known.T, strict=True)
    )
    return grid.image(values)[rows, columns]


def line_layer(lines: Floats, name: str, colour: str = INK, **line: Any) -> Trace:
    style = {"color": colour, "width": 2} | line
    return scatter(lines, mode="lines", name=name, showlegend=bool(name), line=style)


def boundary_layers(grid: Grid, proba: Floats, name: str, dash: str = "solid") -> list[Trace]:
    """Draw the decision boundary. Its legend entry is grey, to stay visible on a dark page."""
    lines, group = boundary_lines(grid, proba), {"legendgroup": name}
    if not name:
        return [line_layer(lines, "", width=1.3, dash=dash)]
    entry = line_layer(NOWHERE, name, GREY, dash=dash)
    return [line_layer(lines, "", dash=dash) | group, entry | group]


def level_layer(grid: Grid, values: Floats, level: float) -> Trace:
    return line_layer(contour_lines(grid, values, level), "", CONTOUR)


def marker_layer(point: tuple[float, float]) -> Trace:
    marker = {"symbol": "cross", "size": 15, "color": "white", "line": {"color": INK, "width": 1.5}}
    return scatter(np.array([point]), mode="markers", marker=marker, showlegend=False)


def targets(points: Floats, **hover: Any) -> Trace:
    """Invisible points that take the hover and the click, since a heatmap reports no clicks."""
    hidden = {"marker": {"opacity": 0}}
    # Plotly finds points that it has not drawn, and drawing them is most of a redraw's time.
    style = {"marker": {"opacity": 0, "maxdisplayed": 1}, "selected": hidden, "unselected": hidden}
    x, y = points.T  # In full precision, since a click reports them back.
    return (
        {"type": "scatter", "mode": "markers", "x": x, "y": y, "showlegend": False} | style | hover
    )


def click_layer(grid: Grid, values: Floats, name: str) -> Trace:
    picks = np.unique(np.linspace(0, grid.resolution, 2 * _TARGETS_PER_SIDE + 1)[1::2].astype(int))
    chosen = (picks[:, None] * grid.resolution + picks).ravel()
    return targets(
        grid.rounded_points[chosen],
        customdata=values[chosen].astype(np.float32),
        hovertemplate=f"(%{{x:.3~g}}, %{{y:.3~g}})<br>{name}: %{{customdata:.3~g}}<extra></extra>",
    )
