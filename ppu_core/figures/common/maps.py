"""A landscape's two maps: probability and uncertainty."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ppu_core.base.arrays import Floats, Ints
from ppu_core.experiments.engine.datasets import Dataset
from ppu_core.experiments.engine.grids import Grid
from ppu_core.experiments.engine.landscapes import Landscape, ScoreMap
from ppu_core.experiments.studies.explore.marks import Mark
from ppu_core.figures.common import layers
from ppu_core.figures.common.style import (
    INK,
    LEGEND,
    PAPER,
    STATE_COLOURS,
    Trace,
    faded,
    figure,
    plain,
    title,
)
from ppu_core.measures.trust import STATES, UNUSUAL_PERCENTILE

Point = tuple[float, float]

MAP_HEIGHT = 465
MAX_BOUNDARIES = 64

_MIN_SPAN = 1e-6
_MAX_OVER_MEDIAN = 2  # A shared scale ends at this multiple of the maps' median upper limit.
_BOUNDARY_TRACES, _MIN_BOUNDARY_OPACITY = 8, 0.25


def score_limits(*scores: Floats, ceiling: float | None = None) -> tuple[float, float]:
    """A colour range that starts at zero or below and holds all the scores."""
    low = min(0.0, *(float(values.min()) for values in scores))
    high = ceiling or max(float(values.max()) for values in scores)
    return low, high if high - low > _MIN_SPAN else low + 1


def map_limits(*shown: ScoreMap) -> tuple[float, float]:
    ceilings = [one.ceiling for one in shown]
    ceiling = None if None in ceilings else max(filter(None, ceilings))
    return score_limits(*(one.scores for one in shown), ceiling=ceiling)


def shared_limits(*shown: ScoreMap) -> tuple[float, float]:
    """Return one colour range for several maps, capped so that one extreme map cannot set it."""
    low, high = map_limits(*shown)
    return low, min(
        high, _MAX_OVER_MEDIAN * float(np.median([map_limits(one)[1] for one in shown]))
    )


def probability_traces(
    shown: Landscape, boundaries: bool = False, full: bool = True
) -> list[Trace]:
    """Draw the mean probability, the training points and the decision boundaries.

    `full` adds the legend and colour bars, which a small panel has no room for.
    """
    grid, data = shown.grid, shown.data
    traces = layers.probability_layers(grid, shown.proba, data.class_names, bars=full)
    traces += layers.point_layers(grid, data, size=1 if full else 1.2, legend=full)
    if boundaries:
        each = [layers.boundary_lines(grid, member) for member in shown.members[:MAX_BOUNDARIES]]
        colour = faded(INK, max(_MIN_BOUNDARY_OPACITY, min(1, 2 / len(each))))
        # A trace per few members, so that lines darken where they coincide.
        traces += [
            layers.line_layer(np.vstack(each[start::_BOUNDARY_TRACES]), "", colour, width=1)
            for start in range(min(_BOUNDARY_TRACES, len(each)))
        ]
    traces += layers.boundary_layers(grid, shown.proba, "learned boundary" if full else "")
    if shown.truth is not None:
        traces += layers.boundary_layers(grid, shown.truth, "true" if full else "", dash="dot")
    return traces


def map_figure(
    heading: str,
    traces: list[Trace],
    grid: Grid,
    data: Dataset,
    point: Point | None = None,
    height: int = MAP_HEIGHT,
) -> go.Figure:
    """One large map. Its margins are fixed, so that neighbours match and nothing jumps."""
    xaxis, yaxis = (
        axis | {"automargin": False, "title": axis["title"] | {"standoff": 4}}
        for axis in layers.map_axes(grid, data)
    )
    return figure(
        traces + ([layers.marker_layer(point)] if point else []),
        height,
        title=title(heading),
        xaxis=xaxis,
        yaxis=yaxis,
        margin={"l": 52, "r": 72, "t": 26, "b": 74, "autoexpand": False},
        legend=LEGEND | {"xref": "container", "itemwidth": 30, "font": {"size": 12}},
        hovermode="closest",
        hoverdistance=40,
    )


def probability_map(
    shown: Landscape, point: Point | None = None, boundaries: bool = False, height: int = MAP_HEIGHT
) -> go.Figure:
    """The members' mean, with the training points and the learned and true boundaries."""
    grid, data = shown.grid, shown.data
    if data.n_classes == 2:
        hover = layers.click_layer(grid, shown.proba[:, 1], f"p({plain(data.class_names[1])})")
    else:
        hover = layers.click_layer(grid, shown.proba.max(axis=1), "top probability")
    traces = [*probability_traces(shown, boundaries), hover]
    return map_figure("Probability", traces, grid, data, point, height)


def score_traces(shown: ScoreMap, limits: tuple[float, float], **style: Any) -> list[Trace]:
    """The heatmap, with any dead zone outlined and, for percentiles, the 95th as a contour."""
    grid = shown.grid
    traces = [layers.score_layer(grid, shown.scores, limits, **style)]
    if shown.settings["percentile"]:
        traces.append(layers.level_layer(grid, shown.scores, UNUSUAL_PERCENTILE))
    return traces + dead_zone_outline(shown.data, "white")


def dead_zone_outline(data: Dataset, colour: str) -> list[Trace]:
    if not (data.toy and data.toy.dead_zone):
        return []
    corners = data.toy.dead_zone * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])
    return [layers.line_layer(corners, "", colour, width=1, dash="dot")]


def uncertainty_map(
    shown: ScoreMap, point: Point | None = None, height: int = MAP_HEIGHT
) -> go.Figure:
    grid, name, bar = shown.grid, shown.method_title, layers.colour_bar(shown.settings.unit)
    traces = score_traces(shown, map_limits(shown), colorbar=bar)
    traces.append(layers.click_layer(grid, shown.scores, name))
    return map_figure(name, traces, grid, shown.data, point, height)


def trust_figure(shown: Landscape, states: Ints, point: Point | None = None) -> go.Figure:
    grid, count = shown.grid, len(STATES)
    bands = [
        [(state + end) / count, STATE_COLOURS[state]] for state in range(count) for end in (0, 1)
    ]
    style = {"colorscale": bands, "zmin": -0.5, "zmax": count - 0.5, "showscale": False}
    hover = layers.click_layer(grid, shown.proba.max(axis=1), "top probability")
    keys = [
        layers.scatter(
            layers.NOWHERE,
            mode="markers",
            name=state.name,
            marker={"color": colour, "symbol": "square", "size": 13},
        )
        for state, colour in zip(STATES, STATE_COLOURS, strict=True)
    ]
    traces = [layers.heatmap(grid, states, zsmooth=False, **style), *keys]
    traces += [*dead_zone_outline(shown.data, INK), hover]
    return map_figure("Trust map", traces, grid, shown.data, point)


def with_marks(drawn: go.Figure, marks: Sequence[Mark]) -> go.Figure:
    """Add a dot and a label per mark. The label's box keeps it legible on any colour."""
    for mark in marks:
        dot = {"size": 10, "color": "white", "line": {"color": INK, "width": 2}}
        point = np.array([mark.point])
        drawn.add_trace(layers.scatter(point, mode="markers", marker=dot, showlegend=False))
        drawn.add_annotation(
            x=mark.point[0],
            y=mark.point[1],
            text=plain(mark.label),
            font={"color": INK, "size": 15},
            bgcolor=faded(PAPER, 0.9),
            showarrow=False,
            yanchor="bottom",
            yshift=7,
        )
    return drawn


def as_draft(drawn: go.Figure) -> go.Figure:
    return drawn.update_layout(title_text=f"{drawn.layout.title.text} (rough draft…)")
