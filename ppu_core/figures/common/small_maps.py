"""Many small maps in one figure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import plotly.graph_objects as go

from ppu_core.experiments.engine.datasets import Dataset
from ppu_core.experiments.engine.grids import Grid
from ppu_core.experiments.engine.landscapes import Landscape, ScoreMap
from ppu_core.experiments.studies.compare import Panel
from ppu_core.figures.common import layers
from ppu_core.figures.common.maps import (
    Point,
    map_limits,
    probability_traces,
    score_traces,
    shared_limits,
)
from ppu_core.figures.common.panels import Panels
from ppu_core.figures.common.style import Trace

_USUAL_WIDTH = 920
_LINE_HEIGHT = 19
_MAX_SINGLE_ROW = 5  # A longer row of panels wraps onto two.
_COMPARISON_HEIGHT, _MIN_SIDE, _MAX_SIDE = 520, 150, 400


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


def comparison_figure(
    panels: Sequence[Panel], done: Sequence[Landscape], columns: int, shared: bool
) -> go.Figure:
    """The panels that are finished, in their places."""
    pairs = list(zip(panels, done, strict=False))
    scored = [(panel.heading, shown) for panel, shown in pairs if panel.kind == "uncertainty"]
    cells = [probability_cell(shown, p.heading) for p, shown in pairs if p.kind == "probability"]
    score_row = score_cells(
        [shown for _, shown in scored], [heading for heading, _ in scored], shared
    )
    if cells:
        score_row = [replace(cell, heading="") for cell in score_row]
    if len(panels) == columns > _MAX_SINGLE_ROW:
        columns = math.ceil(columns / 2)
    rows = math.ceil(len(panels) / columns)
    side = min(_MAX_SIDE, max(_MIN_SIDE, _COMPARISON_HEIGHT // rows))
    return small_maps(cells + score_row, columns, side, len(panels))
