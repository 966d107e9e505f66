"""Many small maps in one scene."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from ppu_core.experiments.engine.grids import toy_grid
from ppu_core.experiments.engine.landscapes import ScoreMap
from ppu_core.experiments.engine.requests import Point
from ppu_core.experiments.studies.map_tables import UNCERTAINTY, DataMap, Panel, PanelMap, Table
from ppu_core.figures.common import layers
from ppu_core.figures.common.boundary_support import boundary_support
from ppu_core.figures.common.maps import (
    cross_at,
    map_limits,
    readable_limits,
    score_cell,
    shared_limits,
    with_layers,
)
from ppu_core.figures.common.scenes import Cell, Limits, Scale, Scene
from ppu_core.figures.common.style import INK

# In pixels, in a window of 1366 by 768.
_TABLE_WIDTH, _TABLE_HEIGHT, _MIN_SIDE, _MAX_SIDE = 1010, 565, 130, 400
_GAP, _LINE_HEIGHT, _FOOTER_HEIGHT, _CHARACTER_WIDTH = 8, 18, 25, 6.6
_WORTH_REARRANGING = 1.15  # How much larger the panels must get for a table to lose its shape.


def score_cells(
    maps: Sequence[ScoreMap],
    headings: Sequence[str],
    shared: bool = True,
    point: Point | None = None,
    limits: Callable[..., Limits] = shared_limits,
) -> list[Cell]:
    """A cell per map. If `shared`, the maps in one unit have the scale that `limits` gives them.

    Unless one scale then serves all, each map has its own colour bar under it.
    """
    units = [shown.settings.unit for shown in maps]

    def scale(at: int) -> Scale:
        unit = units[at]
        if not shared:
            return layers.score_scale(map_limits(maps[at]), unit, f"{unit} {at}", in_footer=True)
        alike = (other for other in maps if other.settings.unit == unit)
        return layers.score_scale(limits(*alike), unit, unit, in_footer=len(set(units)) > 1)

    return [
        with_layers(score_cell(shown, heading, scale(at)), *cross_at(point))
        for at, (shown, heading) in enumerate(zip(maps, headings, strict=True))
    ]


def table_scene(
    table: Table, maps: Sequence[PanelMap], shared: bool, largest: int | None = None
) -> Scene:
    """Without `largest`, the panels grow to fill a window, and the table wraps to let them.

    The maps of scores show the training points, unless other maps in the table do.
    """
    panels = [panel for row in table for panel in row]
    scores = [shown for shown in maps if isinstance(shown, ScoreMap)]
    scored = iter(score_cells(scores, [""] * len(scores), shared, limits=readable_limits))
    only_scores, cells = all(panel.kind == UNCERTAINTY for panel in panels), []
    for panel, shown in zip(panels, maps, strict=True):
        if isinstance(shown, ScoreMap):
            points = layers.fine_point_layers(shown.data) if only_scores else []
            cells.append(with_layers(next(scored), *points, at=1))
        else:
            cells.append(_data_cell(panel, shown) if shown else _missing_cell(panel))

    def arranged(order: Sequence[int], columns: int) -> Scene:
        over = [None] * columns + [panels[at] for at in order]
        headed = [_headed(cells[at], panels[at], one) for at, one in zip(order, over, strict=False)]
        return Scene(headed, columns, largest or _fitting_side(headed, columns))

    best = arranged(range(len(cells)), len(table[0]))
    if largest:
        return best
    # Of the layouts with the largest panels, the one that leaves the fewest gaps.
    wrapped = max(
        (arranged(*layout) for layout in _layouts(len(table), len(table[0]))),
        key=lambda scene: (scene.side, -(-len(cells) % scene.columns)),
    )
    if len(table) == 1 or wrapped.side > _WORTH_REARRANGING * best.side:
        best = wrapped
    return replace(best, side=max(_MIN_SIDE, best.side))


def _layouts(rows: int, columns: int) -> list[tuple[list[int], int]]:
    """Orders of a table's panels, each with a line's length, that keep rows or columns together."""
    by_row = list(range(rows * columns))
    by_column = sorted(by_row, key=lambda at: at % columns)
    return [(by_column, rows * count) for count in range(columns, 0, -1)] + [
        (by_row, columns * count) for count in range(1, rows + 1)
    ]


def _fitting_side(cells: Sequence[Cell], columns: int) -> int:
    """The side at which the maps, with their headings and footers, just fit the window."""
    side = min(_TABLE_WIDTH // columns - _GAP, _MAX_SIDE)
    rows = [cells[start : start + columns] for start in range(0, len(cells), columns)]

    def lines(cell: Cell) -> int:
        texts = f"{cell.heading}\n{cell.subheading}".splitlines()
        return sum(math.ceil(len(text) * _CHARACTER_WIDTH / side) for text in texts)

    text = sum(
        _GAP + _LINE_HEIGHT * max(map(lines, row)) + _FOOTER_HEIGHT * any(c.footer for c in row)
        for row in rows
    )
    return min(side, (_TABLE_HEIGHT - text) // len(rows))


def _headed(cell: Cell, panel: Panel, over: Panel | None) -> Cell:
    """What the panel over this one has said is not repeated."""
    same = over is not None and over.labels == panel.labels
    return replace(
        cell,
        heading="" if same else "\n".join(panel.labels),
        subheading="" if same and over and over.model == panel.model else panel.model,
    )


def _data_cell(panel: Panel, shown: DataMap) -> Cell:
    grid, data, proba = shown.grid, shown.data, shown.proba
    drawn = [] if proba is None else layers.probability_layers(proba, data.class_names)
    drawn += layers.point_layers(data, size=1.2)
    support = None
    if shown.members is not None:
        support = boundary_support(panel.settings, grid, shown.members, data.X)
    drawn += layers.boundary_layers(grid, proba, shown.truth, support=support)
    drawn += layers.dead_zone_outline(data, INK)
    readouts = [] if proba is None else layers.probability_readouts(proba, data.class_names)
    return Cell("", grid, drawn, readouts)


def _missing_cell(panel: Panel) -> Cell:
    return Cell("", toy_grid(panel.settings), [], message=f"Does not exist: {panel.missing}.")
