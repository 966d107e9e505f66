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
_LINE = 19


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
    """With one colour bar for all, or else each with its own range written underneath."""
    cells: list[Cell] = []
    if not maps:
        return cells
    units = {shown.settings.unit for shown in maps}
    common = shared_limits(*maps)
    cut = common != map_limits(*maps)
    name = (units.pop() if len(units) == 1 else "mixed units") + " (cut off)" * cut
    for shown, heading in zip(maps, headings, strict=True):
        low, high = own = common if shared else map_limits(shown)
        bar = layers.colour_bar(name, x=1.005)
        traces = score_traces(shown, own, colorbar=bar, showscale=shared and not cells)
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
    """`count` keeps room for cells that are still to come, so that none moves when they do."""
    count = count or len(cells)
    rows = math.ceil(count / columns)
    above = 6 + _LINE * max(cell.heading.count("<br>") + 1 for cell in cells)
    below = _LINE if any(cell.footer for cell in cells) else 4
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
    own = score_cells([shown for _, shown in scored], [heading for heading, _ in scored], shared)
    if cells:
        own = [replace(cell, heading="") for cell in own]
    if len(panels) == columns > 5:
        columns = math.ceil(columns / 2)
    rows = math.ceil(len(panels) / columns)
    return small_maps(cells + own, columns, min(400, max(150, 520 // rows)), len(panels))
