"""Many small maps in one scene."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ppu_core.experiments.engine.grids import toy_grid
from ppu_core.experiments.engine.landscapes import ScoreMap
from ppu_core.experiments.engine.requests import Point
from ppu_core.experiments.studies.map_tables import DataMap, Panel, PanelMap, Table
from ppu_core.figures.common import layers
from ppu_core.figures.common.maps import (
    cross_at,
    map_limits,
    score_cell,
    shared_limits,
    with_layers,
)
from ppu_core.figures.common.scenes import Cell, Scale, Scene
from ppu_core.figures.common.style import INK

_USUAL_WIDTH = 980
_LINE_HEIGHT = 19
_TABLE_HEIGHT, _MIN_SIDE, _MAX_SIDE = 550, 150, 400


def score_cells(
    maps: Sequence[ScoreMap],
    headings: Sequence[str],
    shared: bool = True,
    point: Point | None = None,
) -> list[Cell]:
    """A cell per map. Maps in one unit share a colour bar, or each has its range under it."""

    def scale(at: int) -> Scale:
        unit = maps[at].settings.unit
        if not shared:
            return layers.score_scale(map_limits(maps[at]), unit, f"{unit} {at}", in_footer=True)
        alike = (other for other in maps if other.settings.unit == unit)
        return layers.score_scale(shared_limits(*alike), unit, fit_key=unit)

    return [
        with_layers(score_cell(shown, heading, scale(at)), *cross_at(point))
        for at, (shown, heading) in enumerate(zip(maps, headings, strict=True))
    ]


def table_scene(
    table: Table, maps: Sequence[PanelMap], shared: bool, largest: int | None = None
) -> Scene:
    """Without `largest`, the panels grow to fill a window, and a single row wraps to let them."""
    panels, columns = [panel for row in table for panel in row], len(table[0])
    lines = max(len(panel.labels) + bool(panel.model) for panel in panels) + (not shared)

    def side(columns: int) -> int:
        height = _TABLE_HEIGHT // math.ceil(len(panels) / columns) - lines * _LINE_HEIGHT
        return min(_USUAL_WIDTH // columns, height, _MAX_SIDE)

    if len(table) == 1 and not largest:
        # Of the layouts with the largest panels, the one that leaves the fewest gaps.
        columns = max(range(columns, 0, -1), key=lambda n: (side(n), -(-len(panels) % n)))

    scores = [shown for shown in maps if isinstance(shown, ScoreMap)]
    scored, cells = iter(score_cells(scores, [""] * len(scores), shared)), []
    for index, (panel, shown) in enumerate(zip(panels, maps, strict=True)):
        if isinstance(shown, ScoreMap):
            cell = next(scored)
        else:
            cell = _data_cell(shown) if shown else _missing_cell(panel)
        cells.append(_headed(cell, panel, panels[index - columns] if index >= columns else None))
    return Scene(cells, columns, largest or max(_MIN_SIDE, side(columns)))


def _headed(cell: Cell, panel: Panel, over: Panel | None) -> Cell:
    """What the panel over this one has said is not repeated."""
    same = over is not None and over.labels == panel.labels
    return replace(
        cell,
        heading="" if same else "\n".join(panel.labels),
        subheading="" if same and over and over.model == panel.model else panel.model,
    )


def _data_cell(shown: DataMap) -> Cell:
    grid, data, proba = shown.grid, shown.data, shown.proba
    drawn = [] if proba is None else layers.probability_layers(proba, data.class_names)
    drawn += layers.point_layers(data, size=1.2)
    drawn += layers.boundary_layers(grid, proba, shown.truth) + layers.dead_zone_outline(data, INK)
    readouts = [] if proba is None else layers.probability_readouts(proba, data.class_names)
    return Cell("", grid, drawn, readouts)


def _missing_cell(panel: Panel) -> Cell:
    return Cell("", toy_grid(panel.settings), [], message=f"Does not exist: {panel.missing}.")
