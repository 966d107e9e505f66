"""Noise, variance and bias as maps, as trends, and as a Jensen gap."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ppu_core.base.arrays import Floats
from ppu_core.experiments.studies.decomposition import TermMaps
from ppu_core.figures.common import layers
from ppu_core.figures.common.lines import curve, guide
from ppu_core.figures.common.panels import Panels
from ppu_core.figures.common.scenes import Cell, Lines, Scene
from ppu_core.figures.common.style import (
    ACCENT,
    BLUE,
    CONTOUR,
    GREY,
    PURPLE,
    Trace,
    axis,
    faded,
    figure,
)
from ppu_core.measures.families import Family
from ppu_core.measures.losses import LOSSES

TERM_COLOURS = {"noise": GREY, "variance": ACCENT, "bias": PURPLE}

_MIN_SCALE = 1e-6
_POINT_SIZE = 0.8
_NOISE_HEADROOM = 2  # The colour scale reaches at least this multiple of the highest noise.


def term_maps(rows: Mapping[str, TermMaps]) -> Scene:
    """A row of maps per entry, with each term and their sum. The key leads the row's headings.

    All share the first row's colour scale, which is capped so that outliers do not set it.
    """
    first = next(iter(rows.values()))
    found, grid, data = first.terms, first.request.grid, first.request.data
    cap = max(_NOISE_HEADROOM * found.noise.max(), np.median(found.total), _MIN_SCALE)
    highest = max(row.terms.total.max() for row in rows.values())
    top = float(min(highest, cap))
    unit = LOSSES[first.request.loss].unit
    scale = layers.score_scale((0, top), unit, fit_key=unit)
    points = layers.point_layers(data, _POINT_SIZE, rims=True)
    cells: list[Cell] = []
    for kind, row in rows.items():
        boundary = Lines(layers.boundary_lines(grid, row.proba), CONTOUR, 1.2, "learned boundary")
        maps = row.terms.terms() | {"expected loss": row.terms.total}
        for sign, (term, values) in zip(("", "+ ", "+ ", "= "), maps.items(), strict=True):
            name = f"{kind} {term}".strip().capitalize()
            drawn = [layers.image(values, scale), *points, boundary]
            cells.append(Cell(sign + name, grid, drawn, [layers.readout(name, values)]))
    return Scene(cells, 4, 210)


def trend_bars(trends: Mapping[str, pd.DataFrame], unit: str) -> go.Figure:
    """Stack the mean noise, variance and bias at each value, with a panel per setting."""
    panels = Panels(len(trends), len(trends), gaps=(0.04, 0))
    for index, (label, means) in enumerate(trends.items()):
        bars: list[Trace] = [
            {"type": "bar", "x": means.index.tolist(), "y": means[name].to_numpy(), "name": name}
            | {"marker": {"color": colour}, "legendgroup": name, "showlegend": not index}
            for name, colour in TERM_COLOURS.items()
        ]
        yaxis = axis(matches="y", showticklabels=False) if index else axis(unit)
        panels.add(f"<b>{label}</b>", bars, axis(type="category"), yaxis | {"hoverformat": ".3f"})
    return panels.figure(height=270, barmode="stack")


def jensen_figure(family: Family, members: Floats, truth: float, reach: float) -> go.Figure:
    """The convex curve, the members on it, and the two gaps that are variance and bias."""
    A, centre, theta = family.log_partition, members.mean(), np.linspace(-reach, reach, 200)
    corners = np.append(np.sort(members), members.min())

    def tangent(at: Floats | float) -> Floats:
        return A(truth) + family.distribution(truth).mean() * (np.asarray(at) - truth)

    def gap(low: float, high: float, name: str) -> Trace:
        line = {"width": 6, "color": TERM_COLOURS[name]}
        return curve([centre, centre], [low, high], name, GREY, line=line, hoverinfo="skip")

    def dots(
        x: Floats | list[float], y: Floats | list[float], name: str, colour: str, symbol: str
    ) -> Trace:
        return curve(
            x,
            y,
            name,
            colour,
            mode="markers",
            marker={"size": 13, "symbol": symbol, "color": colour},
        )

    hull = {"fill": "toself", "fillcolor": faded(BLUE, 0.12), "line": {"width": 1, "color": BLUE}}
    traces = [
        curve(theta, A(theta), "A(θ)", GREY, hoverinfo="skip"),
        guide(theta, tangent(theta), "tangent at the truth"),
        curve(corners, A(corners), "", BLUE, hoverinfo="skip", **hull),
        gap(A(centre), A(members).mean(), "variance"),
        gap(float(tangent(centre)), A(centre), "bias"),
        dots(members, A(members), "members", BLUE, "circle"),
        dots([centre], [A(members).mean()], "their mean", BLUE, "circle-open"),
        dots([truth], [A(truth)], "truth", PURPLE, "diamond"),
    ]
    top = A(theta).max()
    return figure(
        traces,
        470,
        xaxis=axis("natural parameter θ"),
        yaxis=axis("A(θ)", range=[-0.2 * top, 1.05 * top]),
    )
