"""A scene as JSON for `assets/live/paint.js`, with every colour, place and label decided.

Arrays travel as base64. Places are shares of a map's width and height, from its top left corner.
"""

import base64
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.experiments.engine.grids import Grid
from ppu_core.figures.common.layers import bar_colours
from ppu_core.figures.common.scenes import (
    Axis,
    Cell,
    Dots,
    Image,
    Label,
    Layer,
    Limits,
    Lines,
    Marker,
    Rgba,
    Scene,
    colour_bars,
    legend,
)
from ppu_core.figures.common.style import INK, PAPER

Json = dict[str, Any]

_LEVELS = 256
_MAX_AXIS_TICKS, _MAX_BAR_TICKS = 7, 5
_FAR_OFF = 10  # In widths of a map. Keeps any place within float32.


def painting(scene: Scene, readouts: bool = True) -> Json:
    """Without `readouts`, which are most of its size, the picture has no values to hover over."""
    palettes = list({i.scale.colours: None for cell in scene.cells for i in cell.images})

    def painted(cell: Cell) -> Json:
        found = {
            "heading": cell.heading,
            "subheading": cell.subheading,
            "footer": cell.footer,
            "strip": bar_colours(cell.footer_scale) if cell.footer_scale else [],
            "message": cell.message,
            "ranges": [cell.grid.x_range, cell.grid.y_range],
            "precision": cell.grid.precision,
            "aspect": cell.aspect,
            "resolution": cell.grid.resolution,
            "layers": [_layer(layer, cell.grid, palettes) for layer in cell.layers],
            "readouts": [
                {
                    "label": one.label,
                    "names": one.names,
                    "values": _rows(cell.grid, one.values, "<f4"),
                }
                for one in (cell.readouts if readouts else ())
            ],
        }
        if not scene.has_axes:
            return found
        return found | {"axes": list(map(_axis, scene.axes_of(cell))), "keys": _keys([cell])}

    return {
        "cells": list(map(painted, scene.cells)),
        "columns": min(scene.columns, len(scene.cells)),
        "side": scene.side,
        "plots": scene.has_plots,
        "paper": PAPER,
        "ink": INK,
        "palettes": list(map(_palette, palettes)),
        "keys": None if scene.has_axes else _keys(scene.cells),
    }


def _layer(layer: Layer, grid: Grid, palettes: list[tuple[Rgba, ...]]) -> Json:
    match layer:
        case Image(values, scale):
            share = np.nan_to_num(scale.shares(values))
            top = len(scale.bands or range(_LEVELS)) - 1
            levels = np.rint(np.rint(top * share) * (_LEVELS - 1) / top)
            return {
                "kind": "image",
                "levels": _rows(grid, levels, "u1"),
                "palette": palettes.index(scale.colours),
                "smooth": not scale.bands,
            }
        case Dots(points, colour, radius):
            return {
                "kind": "dots",
                "places": _packed(_places(grid, points), "<f4"),
                "colour": colour,
                "radius": radius,
            }
        case Lines():
            look = {
                "colour": layer.colour,
                "width": layer.width,
                "dotted": layer.dotted,
                "fill": layer.fill,
            }
            return {"kind": "lines", "places": _packed(_places(grid, layer.vertices), "<f4")} | look
        case Marker(point):
            return {"kind": "marker", "place": _places(grid, np.array(point)).tolist()}
        case Label(point, text):
            return {"kind": "label", "place": _places(grid, np.array(point)).tolist(), "text": text}


def _axis(axis: Axis) -> Json:
    low, high = axis.limits
    named = [((value - low) / (high - low), label) for value, label in axis.ticks]
    return {"title": axis.title, "ticks": named or _ticks(axis.limits, _MAX_AXIS_TICKS)}


def _keys(cells: Sequence[Cell]) -> Json:
    bars = [
        {
            "title": scale.title,
            "colours": bar_colours(scale),
            "ticks": scale.log_ticks
            if scale.is_log
            else _ticks((scale.low, scale.high), _MAX_BAR_TICKS),
        }
        for scale in colour_bars(cells)
    ]
    return {"bars": bars, "legend": list(map(vars, legend(cells)))}


def _ticks(span: Limits, max_count: int) -> list[tuple[float, str]]:
    """Round numbers within a span, each as its share of the way along and its label."""
    low, high = span
    least = (high - low) / max_count
    steps = 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10])
    step = steps[steps >= least * (1 - 1e-9)][0]
    values = step * np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) + 0.0
    return [
        (float((v - low) / (high - low)), f"{v:.15g}".replace("-", "−", int(v < 0))) for v in values
    ]


def _places(grid: Grid, points: Floats) -> Floats:
    (left, right), (bottom, top) = grid.x_range, grid.y_range
    return ((points - (left, top)) / (right - left, bottom - top)).clip(-_FAR_OFF, _FAR_OFF)


def _rows(grid: Grid, values: Any, kind: str) -> str:
    """Row by row from the top, as a screen has them."""
    return _packed(grid.image(values)[::-1], kind)


def _packed(values: Any, kind: str) -> str:
    return base64.b64encode(values.astype(kind).tobytes()).decode()


@lru_cache(64)
def _palette(colours: tuple[Rgba, ...]) -> str:
    """Red, green, blue and opacity at each level."""
    stops, channels = (
        np.linspace(0, _LEVELS - 1, len(colours)),
        np.multiply(colours, (1, 1, 1, 255)).T,
    )
    return _packed(np.rint([np.interp(np.arange(_LEVELS), stops, c) for c in channels]).T, "u1")
