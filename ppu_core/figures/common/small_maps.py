"""Many small maps in one figure."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import plotly.graph_objects as go

from ppu_core.experiments.engine.datasets import Dataset, toy_dataset
from ppu_core.experiments.engine.grids import Grid, toy_grid
from ppu_core.experiments.engine.landscapes import Landscape, ScoreMap
from ppu_core.experiments.studies.map_tables import DataMap, Panel, PanelMap, Table
from ppu_core.figures.common import layers
from ppu_core.figures.common.maps import (
    Point,
    dead_zone_outline,
    map_limits,
    probability_traces,
    score_traces,
    shared_limits,
)
from ppu_core.figures.common.panels import Panels
from ppu_core.figures.common.style import GREY, INK, Trace

_USUAL_WIDTH = 920
_LINE_HEIGHT = 19
_TABLE_HEIGHT, _MIN_SIDE, _MAX_SIDE = 570, 150, 400
_CHARACTER_WIDTH = 6.3  # In pixels, of a heading among many columns.


@dataclass(frozen=True)
class Cell:
    heading: str
    traces: list[Trace]
    grid: Grid
    data: Dataset
    footer: str = ""


def score_cells(
    maps: Sequence[ScoreMap],
    headings: Sequence[str],
    shared: bool = True,
    point: Point | None = None,
    clickable: bool = False,
) -> list[Cell]:
    """Make a cell per map, with one shared colour bar or each map's range written under it."""
    cells: list[Cell] = []
    if not maps:
        return cells
    units = {shown.settings.unit for shown in maps}
    common = shared_limits(*maps)
    cut = common != map_limits(*maps)
    name = (units.pop() if len(units) == 1 else "mixed units") + " (cut off)" * cut
    for shown, heading in zip(maps, headings, strict=True):
        low, high = limits = common if shared else map_limits(shown)
        bar = layers.colour_bar(name, x=1.005)
        traces = score_traces(shown, limits, colorbar=bar, showscale=shared and not cells)
        traces += [layers.marker_layer(point)] if point else []
        traces += [layers.click_layer(shown.grid, shown.scores, "score")] if clickable else []
        footer = "" if shared else f"{low:.2g} to {high:.3g} {shown.settings.unit}"
        cells.append(Cell(heading, traces, shown.grid, shown.data, footer))
    return cells


def probability_cell(shown: Landscape, heading: str) -> Cell:
    return Cell(heading, probability_traces(shown, full=False), shown.grid, shown.data)


def small_maps(
    cells: Sequence[Cell], columns: int, largest: int = 300, count: int | None = None
) -> go.Figure:
    """Lay the cells out in rows of `columns`, each at most `largest` pixels wide.

    `count` keeps room for cells that are still being computed, so that the others do not move.
    """
    count = count or len(cells)
    rows = math.ceil(count / columns)
    above = 6 + _LINE_HEIGHT * max(cell.heading.count("<br>") + 1 for cell in cells)
    below = _LINE_HEIGHT if any(cell.footer for cell in cells) else 4
    side = min(largest, _USUAL_WIDTH // min(columns, count))
    inner = rows * side + (rows - 1) * (above + below)
    panels = Panels(count, columns, gaps=(0.012, (above + below) / inner))
    for cell in cells:
        bare = {"visible": False, "constraintoward": "center"}
        xaxis, yaxis = layers.map_axes(cell.grid, cell.data)
        panels.add(cell.heading, cell.traces, xaxis | bare, yaxis | {"visible": False}, cell.footer)
    margin = {"l": 0, "r": 75, "t": above, "b": below, "autoexpand": False}
    return panels.figure(inner + above + below, margin=margin, showlegend=False, hoverdistance=40)


def table_figure(
    table: Table, done: Sequence[PanelMap], shared: bool, largest: int | None = None
) -> go.Figure:
    """Draw the panels that are finished, in their places.

    Without `largest`, the panels grow to fill a window, and a single row wraps to let them.
    """
    panels, columns = [panel for row in table for panel in row], len(table[0])
    lines = max(len(panel.labels) + bool(panel.model) for panel in panels) + (not shared)

    def side(columns: int) -> int:
        height = _TABLE_HEIGHT // math.ceil(len(panels) / columns) - lines * _LINE_HEIGHT
        return min(_USUAL_WIDTH // columns, height, _MAX_SIDE)

    if len(table) == 1 and not largest:
        # Of the layouts with the largest panels, the one that leaves the fewest gaps.
        columns = max(range(columns, 0, -1), key=lambda n: (side(n), -(-len(panels) % n)))
    largest = largest or max(_MIN_SIDE, side(columns))
    width = int(_USUAL_WIDTH / columns / _CHARACTER_WIDTH)

    scores = [shown for shown in done if isinstance(shown, ScoreMap)]
    scored, cells = iter(score_cells(scores, [""] * len(scores), shared)), []
    for index, (panel, shown) in enumerate(zip(panels, done, strict=False)):
        if isinstance(shown, ScoreMap):
            cell = next(scored)
        else:
            cell = _data_cell(shown) if shown else _missing_cell(panel, width)
        over = panels[index - columns] if index >= columns else None
        cells.append(replace(cell, heading=_heading(panel, over, width)))
    return small_maps(cells, columns, largest, len(panels))


def _heading(panel: Panel, over: Panel | None, width: int) -> str:
    """What the panel over this one has said is not repeated."""
    same = over is not None and over.labels == panel.labels
    lines = [] if same else [line for text in panel.labels for line in textwrap.wrap(text, width)]
    if not (same and over and over.model == panel.model):
        lines += [f"<i>{line}</i>" for line in textwrap.wrap(panel.model, width)]
    return "<br>".join(lines)


def _data_cell(shown: DataMap) -> Cell:
    grid, data = shown.grid, shown.data
    if shown.proba is None:
        traces = [layers.paper_layer(grid)]
    else:
        traces = layers.probability_layers(grid, shown.proba, data.class_names, bars=False)
    traces += layers.point_layers(grid, data, size=1.2, legend=False)
    for proba, dash in ((shown.proba, "solid"), (shown.truth, "dot")):
        if proba is not None:
            traces += layers.boundary_layers(grid, proba, "", dash)
    return Cell("", traces + dead_zone_outline(data, INK), grid, data)


def _missing_cell(panel: Panel, width: int) -> Cell:
    grid = toy_grid(panel.settings)
    lines = ["<b>Does not exist</b>", *textwrap.wrap(f"{panel.missing}.", width)]
    centre = np.mean([grid.x_range, grid.y_range], axis=1)[None]
    words = layers.scatter(
        centre, mode="text", text=["<br>".join(lines)], textfont={"color": GREY, "size": 12}
    )
    return Cell("", [words | {"cliponaxis": False}], grid, toy_dataset(panel.settings))
