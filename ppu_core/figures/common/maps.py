"""Maps of probabilities, of scores and of trust."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ppu_core.base.arrays import Floats, Ints
from ppu_core.experiments.engine.landscapes import Landscape, ScoreMap
from ppu_core.experiments.engine.requests import Point
from ppu_core.experiments.studies.explore.maps import ExploreMaps
from ppu_core.experiments.studies.explore.marks import Mark
from ppu_core.figures.common import layers
from ppu_core.figures.common.boundary_support import boundary_support
from ppu_core.figures.common.scenes import (
    Cell,
    Dots,
    Label,
    Layer,
    Limits,
    Lines,
    Marker,
    Scale,
    Scene,
)
from ppu_core.figures.common.style import INK, STATE_COLOURS, faded
from ppu_core.measures.trust import STATES, UNUSUAL_PERCENTILE

LARGE_SIDE = 365
MAX_BOUNDARIES = 64

_MIN_SPAN = 1e-6
_MAX_OVER_MEDIAN = 2  # A shared scale ends at this multiple of the maps' median upper limit.
_FAINT = 1 / 6  # A map that peaks below this share of a linear scale looks blank.
_LOG_DEPTH = 10  # A log scale starts about this many times below the faintest map's peak,
_MAX_LOG_RANGE = 1e4  # unless that map peaks this many times below the scale's end.
_BOUNDARY_LAYERS, _MIN_BOUNDARY_OPACITY = 8, 0.25
_MARK_RADIUS = 0.016
_SMALL_MAP_POINTS = 1.2  # Points are a larger share of a small map.


def score_limits(*scores: Floats, ceiling: float | None = None) -> Limits:
    """A colour range that starts at zero or below and holds all the scores."""
    low = min(0.0, *(float(values.min()) for values in scores))
    high = ceiling or max(float(values.max()) for values in scores)
    return low, high if high - low > _MIN_SPAN else low + 1


def map_limits(*shown: ScoreMap) -> Limits:
    ceilings = [one.ceiling for one in shown]
    ceiling = None if None in ceilings else max(filter(None, ceilings))
    return score_limits(*(one.scores for one in shown), ceiling=ceiling)


def shared_limits(*shown: ScoreMap) -> Limits:
    """Return one colour range for several maps, capped so that one extreme map cannot set it."""
    low, high = map_limits(*shown)
    median = float(np.median([map_limits(one)[1] for one in shown]))
    # A multiple of a negative limit would lie below it, and perhaps below `low`.
    return low, min(high, _MAX_OVER_MEDIAN * max(median, 0))


def readable_limits(*shown: ScoreMap) -> Limits:
    """One colour range on which no map looks blank: that of a log scale, if a linear one fails.

    Percentiles and scores that can be negative stay linear. A map that is all but zero, as when
    the members are identical, is left blank.
    """
    low, high = map_limits(*shown)
    peaks = [float(one.scores.max()) for one in shown]
    faintest = min((peak for peak in peaks if peak * _MAX_LOG_RANGE > high), default=high)
    if faintest >= _FAINT * high or low < -_MIN_SPAN or shown[0].settings["percentile"]:
        return shared_limits(*shown)
    return 10.0 ** math.floor(math.log10(faintest / _LOG_DEPTH) + 0.5), high


def probability_cell(
    shown: Landscape, heading: str, member_boundaries: bool = False, large: bool = False
) -> Cell:
    """The members' mean, with the training points and the learned and true boundaries."""
    grid, data = shown.grid, shown.data
    drawn = layers.probability_layers(shown.proba, data.class_names)
    drawn += layers.point_layers(data, 1 if large else _SMALL_MAP_POINTS, rims=large)
    if member_boundaries:
        each = [layers.boundary_lines(grid, member) for member in shown.members[:MAX_BOUNDARIES]]
        colour = faded(INK, max(_MIN_BOUNDARY_OPACITY, min(1, 2 / len(each))))
        # A layer per few members, so that lines darken where they coincide.
        drawn += [
            Lines(np.vstack(each[start::_BOUNDARY_LAYERS]), colour, width=1)
            for start in range(min(_BOUNDARY_LAYERS, len(each)))
        ]
    support = boundary_support(shown.settings, grid, shown.members, data.X)
    drawn += layers.boundary_layers(grid, shown.proba, shown.truth, 2 if large else 1.3, support)
    return Cell(heading, grid, drawn, layers.probability_readouts(shown.proba, data.class_names))


def score_cell(shown: ScoreMap, heading: str, scale: Scale) -> Cell:
    """The scores, with any dead zone outlined and, for percentiles, the 95th as a contour."""
    drawn: list[Layer] = [layers.image(shown.scores, scale)]
    if shown.settings["percentile"]:
        label = f"{UNUSUAL_PERCENTILE:g}th percentile"
        drawn.append(layers.level_layer(shown.grid, shown.scores, UNUSUAL_PERCENTILE, label))
    drawn += layers.dead_zone_outline(shown.data, "white")
    return Cell(heading, shown.grid, drawn, [layers.readout(shown.method_title, shown.scores)])


def trust_cell(shown: Landscape, states: Ints) -> Cell:
    names = tuple(state.name for state in STATES)
    scale = Scale(tuple(map(layers.rgba, STATE_COLOURS)), 0, len(names) - 1, bands=names)
    drawn = [layers.image(states, scale), *layers.dead_zone_outline(shown.data, INK)]
    readouts = [
        layers.readout("state", states, names),
        layers.readout("top probability", shown.proba.max(axis=1)),
    ]
    return Cell("Trust map", shown.grid, drawn, readouts)


def with_layers(cell: Cell, *added: Layer, at: int | None = None) -> Cell:
    """The cell with more layers: on top, or from place `at`."""
    at = len(cell.layers) if at is None else at
    return replace(cell, layers=[*cell.layers[:at], *added, *cell.layers[at:]])


def cross_at(point: Point | None) -> list[Layer]:
    return [Marker(point)] if point else []


def _mark_layers(marks: Sequence[Mark]) -> list[Layer]:
    points = np.array([mark.point for mark in marks]).reshape(-1, 2)
    dots = [Dots(points, INK, _MARK_RADIUS), Dots(points, "white", 0.65 * _MARK_RADIUS)]
    return [*dots, *(Label(mark.point, mark.label) for mark in marks)] if marks else []


def explore_scene(maps: ExploreMaps) -> Scene:
    """The probability map, beside the map of scores or of trust."""
    shown, request = maps.landscape, maps.request
    if maps.trust_states is None:
        unit = shown.settings.unit
        scale = layers.score_scale(map_limits(shown), unit, fit_key=unit)
        right = score_cell(shown, shown.method_title, scale)
    else:
        right = trust_cell(shown, maps.trust_states)
    left = probability_cell(shown, "Probability", request.boundaries, large=True)
    marks = _mark_layers([mark for mark in request.marks if mark.lies_on(shown.grid)])
    cells = [with_layers(cell, *marks, *cross_at(request.point)) for cell in (left, right)]
    return Scene(cells, len(cells), LARGE_SIDE, shown.data.axis_names)
