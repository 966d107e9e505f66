"""A scene as Plotly figures, for downloads and for the library."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ppu_core.base.arrays import Floats
from ppu_core.figures.common.layers import NOWHERE, bar_colours
from ppu_core.figures.common.panels import Panels
from ppu_core.figures.common.scenes import (
    Axis,
    Cell,
    Dots,
    Image,
    Label,
    Lines,
    Marker,
    Scale,
    Scene,
    colour_bars,
    css,
    legend,
)
from ppu_core.figures.common.style import (
    GREY,
    INK,
    LEGEND,
    PAPER,
    Trace,
    axis,
    figure,
    plain,
    title,
)

TO_SCALE = "to scale"  # Marks a trace whose dots were sized for the height of their cell.

_USUAL_WIDTH = 920
_LINE_HEIGHT, _LEGEND_HEIGHT = 19, 30
_GAP, _BAR_WIDTH, _STRIP_HEIGHT, _SYMBOL_WIDTH = 8, 90, 7, 45
_CHARACTER_WIDTH = 6.3  # In pixels, of a heading among many columns.
_LARGE_MARGIN = {"l": 52, "r": 92, "t": 26, "b": 74}
_CROSS = {"symbol": "cross", "size": 15, "color": "white", "line": {"color": INK, "width": 1.5}}
_HALO = ", ".join(["0 0 3px white"] * 4)  # Keeps text legible on any colour.
_LABEL = {
    "mode": "text",
    "textposition": "top center",
    "textfont": {"color": INK, "size": 15, "shadow": _HALO},
}


def scene_figures(scene: Scene) -> list[go.Figure]:
    """A figure for each cell that has axes, or else one for all of them."""
    if not scene.has_axes:
        return [_small_maps(scene)]
    return [_large_map(cell, scene.axes_of(cell), scene.side) for cell in scene.cells]


def _large_map(cell: Cell, axes: tuple[Axis, Axis], side: int) -> go.Figure:
    """Its margins are fixed, so that neighbours match."""
    xaxis, yaxis = (
        one
        | {
            "automargin": False,
            "ticklabelstandoff": 3,
            "title": {"text": plain(named.title), "standoff": 4},
        }
        | named_ticks(named)
        for one, named in zip(_axes(cell), axes, strict=True)
    )
    lines = [plain(cell.heading)]
    lines += [
        f'<span style="font-size:13px">{plain(x)}</span>' for x in cell.subheading.splitlines()
    ]
    margin = _LARGE_MARGIN | {"t": _LARGE_MARGIN["t"] + _LINE_HEIGHT * (len(lines) - 1)}
    if cell.axes and not colour_bars([cell]):
        margin["r"] = 2 * _GAP
    # Any wider, and the cell would keep its shape by moving out from under its title.
    width = round(side * cell.aspect) + margin["l"] + margin["r"]
    margin["b"] += _LINE_HEIGHT * (_legend_rows(cell, width) - 1)
    return figure(
        [*cell_traces(cell, side), *_keys([cell])],
        side + margin["t"] + margin["b"],
        width=width,
        # Plotly hangs a title of several lines from its first baseline, not from its top.
        title=title("<br>".join(lines)) | ({"pad": {"t": _LINE_HEIGHT}} if lines[1:] else {}),
        xaxis=xaxis,
        yaxis=yaxis,
        margin=margin | {"autoexpand": False},
        legend=LEGEND | {"xref": "container", "itemwidth": 30, "font": {"size": 12}},
        plot_bgcolor=PAPER,
    )


def _legend_rows(cell: Cell, width: int) -> int:
    """Entries that do not fit on one line go in columns as wide as the widest."""
    widths = [_SYMBOL_WIDTH + _CHARACTER_WIDTH * len(entry.label) for entry in legend([cell])]
    return 1 if sum(widths) <= width else math.ceil(len(widths) / max(1, width // max(widths)))


def named_ticks(named: Axis) -> dict[str, Any]:
    values, labels = [at for at, _ in named.ticks], [plain(text) for _, text in named.ticks]
    return {"tickvals": values, "ticktext": labels} if values else {}


def _small_maps(scene: Scene) -> go.Figure:
    cells, columns = scene.cells, min(scene.columns, len(scene.cells))
    rows, side = math.ceil(len(cells) / columns), min(scene.side, _USUAL_WIDTH // columns)
    across, width = columns * (side + _GAP) - _GAP, int((side + _GAP) / _CHARACTER_WIDTH)
    headings = [
        _wrapped(cell.heading, width, "b") + _wrapped(cell.subheading, width, "i") for cell in cells
    ]
    above = 6 + _LINE_HEIGHT * max(map(len, headings))
    below = _LINE_HEIGHT + _STRIP_HEIGHT if any(cell.footer for cell in cells) else 4
    inner = rows * side + (rows - 1) * (above + below)
    panels = Panels(len(cells), columns, gaps=(_GAP / across, (above + below) / inner))
    for cell, heading in zip(cells, headings, strict=True):
        xaxis, yaxis = (one | {"visible": False} for one in _axes(cell))
        traces = cell_traces(cell, side) + _message(cell, width)
        panels.add("<br>".join(heading), traces, xaxis, yaxis, plain(cell.footer))
    panels.traces += _keys(cells)
    margin = {"l": 0, "r": _BAR_WIDTH, "t": above, "b": below + _LEGEND_HEIGHT, "autoexpand": False}
    return panels.figure(
        inner + margin["t"] + margin["b"],
        width=across + _BAR_WIDTH,
        margin=margin,
        plot_bgcolor=PAPER,
        shapes=[shape for at, cell in enumerate(cells) for shape in _strip(cell, at)],
    )


def _strip(cell: Cell, index: int) -> list[dict[str, Any]]:
    """The colours of a map's own scale, along its lower edge."""
    colours, suffix = (
        cell.footer_scale.colours if cell.footer_scale else (),
        index + 1 if index else "",
    )
    place: dict[str, Any] = {
        "xref": f"x{suffix} domain",
        "yref": f"y{suffix} domain",
        "ysizemode": "pixel",
    }
    place |= {"type": "rect", "yanchor": 0, "y0": -2, "y1": -_STRIP_HEIGHT, "line": {"width": 0}}
    return [
        place | {"x0": at / len(colours), "x1": (at + 1) / len(colours), "fillcolor": css(colour)}
        for at, colour in enumerate(colours)
    ]


def _wrapped(text: str, width: int, tag: str) -> list[str]:
    lines = (line for part in text.splitlines() for line in textwrap.wrap(part, width))
    return [f"<{tag}>{plain(line)}</{tag}>" for line in lines]


def _axes(cell: Cell) -> tuple[dict[str, Any], dict[str, Any]]:
    """Fixed axes that give the cell its shape, which for a map is square."""
    grid, fixed = cell.grid, {"fixedrange": True, "showgrid": False, "constrain": "domain"}
    ratio = np.ptp(grid.x_range) / np.ptp(grid.y_range) / cell.aspect
    square = {"scaleanchor": "x", "scaleratio": ratio, "constraintoward": "top"}
    return axis(range=grid.x_range, **fixed), axis(range=grid.y_range, **fixed | square)


def cell_traces(cell: Cell, side: float) -> list[Trace]:
    traces = []
    for layer in cell.layers:
        match layer:
            case Image():
                traces.append(_heatmap(cell, layer))
            case Dots():
                marker = {"color": layer.colour, "size": 2 * layer.radius * side}
                traces.append(_scatter(layer.points, mode="markers", marker=marker, meta=TO_SCALE))
            case Lines():
                line = {"color": layer.colour, "width": layer.width, "dash": _dash(layer.dotted)}
                fill = {"fill": "toself", "fillcolor": layer.fill} if layer.fill else {}
                traces.append(_scatter(layer.vertices, mode="lines", line=line, **fill))
            case Marker():
                traces.append(_scatter(np.array([layer.point]), mode="markers", marker=_CROSS))
            case Label():
                traces.append(_scatter(np.array([layer.point]), text=[plain(layer.text)], **_LABEL))
    return traces


def _heatmap(cell: Cell, image: Image) -> Trace:
    grid, scale = cell.grid, image.scale
    (x0, x1), (y0, y1), steps = grid.x_range, grid.y_range, grid.resolution - 1
    trace = {"type": "heatmap", "z": grid.image(image.values), "showscale": False}
    trace |= {"x0": x0, "dx": (x1 - x0) / steps, "y0": y0, "dy": (y1 - y0) / steps}
    trace |= {"colorscale": list(map(css, scale.colours)), "zmin": scale.low, "zmax": scale.high}
    trace["zsmooth"] = False if scale.bands else "fast"
    if scale.bands:
        return trace | {"hoverinfo": "skip"}
    value = "z"
    if scale.is_log:
        trace |= {"z": grid.image(scale.shares(image.values)), "zmin": 0, "zmax": 1}
        trace[value := "customdata"] = grid.image(image.values)
    hover = f"(%{{x:.3~g}}, %{{y:.3~g}})<br>%{{{value}:.3~g}} {plain(scale.title)}<extra></extra>"
    return trace | {"hovertemplate": hover}


def _message(cell: Cell, width: int) -> list[Trace]:
    if not cell.message:
        return []
    centre = np.mean([cell.grid.x_range, cell.grid.y_range], axis=1)[None]
    text = "<br>".join(_wrapped(cell.message, width, "i"))
    return [_scatter(centre, mode="text", text=[text], textfont={"color": GREY, "size": 12})]


def _keys(cells: Sequence[Cell]) -> list[Trace]:
    """Traces that draw nothing but the colour bars and the legend."""
    bars = colour_bars(cells)
    traces = []
    for at, scale in enumerate(bars):
        bar = {"title": {"text": plain(scale.title), "side": "right"}, "thickness": 12, "xpad": 4}
        bar |= {"ypad": 0, "len": 1 / len(bars) - 0.04 * (len(bars) > 1), "y": 1 - at / len(bars)}
        traces.append(colour_bar(scale, yanchor="top", **bar))
    return traces + legend_traces(cells)


def legend_traces(cells: Sequence[Cell]) -> list[Trace]:
    traces = []
    for entry in legend(cells):
        look: dict[str, Any]
        if entry.shape in ("dot", "square", "area"):
            symbol = "circle" if entry.shape == "dot" else "square"
            look = {
                "mode": "markers",
                "marker": {"color": entry.colour, "symbol": symbol, "size": 10},
            }
        else:
            look = {
                "mode": "lines",
                "line": {"color": entry.colour, "dash": _dash(entry.shape == "dotted")},
            }
        traces.append(_scatter(NOWHERE, name=plain(entry.label), showlegend=True, **look))
    return traces


def colour_bar(scale: Scale, **bar: Any) -> Trace:
    colours = bar_colours(scale)
    marker = {"color": [scale.low], "colorscale": colours, "cmin": scale.low, "cmax": scale.high}
    if scale.is_log:
        shares, labels = zip(*scale.log_ticks, strict=True)
        marker |= {"color": [0], "cmin": 0, "cmax": 1}
        bar |= {"tickvals": shares, "ticktext": labels}
    return _scatter(NOWHERE, mode="markers", marker=marker | {"colorbar": bar})


def _dash(dotted: bool) -> str:
    return "dot" if dotted else "solid"


def _scatter(points: Floats, **style: Any) -> Trace:
    x, y = points.T
    return {"type": "scatter", "x": x, "y": y, "hoverinfo": "skip", "showlegend": False} | style
