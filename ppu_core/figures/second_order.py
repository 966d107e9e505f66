"""Probabilities on the simplex: a line for two classes, and a triangle for three."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from scipy.spatial import ConvexHull

from ppu_core.base.arrays import Floats
from ppu_core.experiments.studies.second_order.sandbox import simplex_lattice
from ppu_core.figures.common.layers import scatter, targets
from ppu_core.figures.common.panels import Panels
from ppu_core.figures.common.style import (
    ACCENT,
    BLUE,
    GREY,
    Trace,
    class_colour,
    faded,
    figure,
    plain,
)

_CORNERS = {2: np.array([[0.0, 0], [1, 0]]), 3: np.array([[0, 0], [1, 0], [0.5, 0.75**0.5]])}
_LATTICE_STEPS = {2: 40, 3: 20}  # Of the points that can be clicked, by the number of classes.
_N_STACKS = 50  # On a line, members that would overlap are stacked.


def placed(proba: Floats) -> Floats:
    """Convert probabilities of shape (..., classes) to points of shape (..., 2) on the simplex."""
    return proba @ _CORNERS[proba.shape[-1]]


def proba_at(point: tuple[float, float], n_classes: int) -> tuple[float, ...]:
    """The inverse of `placed`."""
    system = np.vstack([_CORNERS[n_classes].T, np.ones(n_classes)])
    return tuple(np.linalg.lstsq(system, [*point, 1])[0].round(3).clip(0).tolist())


def _frame(names: Sequence[str]) -> list[Trace]:
    corners = _CORNERS[len(names)]
    colours = [class_colour(label) for label in range(len(names))]
    return [
        scatter(
            np.vstack([corners, corners[:1]]), mode="lines", line={"color": GREY, "width": 1.5}
        ),
        scatter(
            corners,
            mode="markers+text",
            marker={"color": colours, "size": 9},
            text=[f"<br>{plain(name)}<br> " for name in names],
            textposition=["bottom center", "bottom center", "top center"][: len(names)],
            cliponaxis=False,
        ),
    ]


def _axes(n_classes: int) -> tuple[dict[str, Any], dict[str, Any]]:
    fixed = {"visible": False, "fixedrange": True, "constrain": "domain"}
    up = {"range": [-0.14, 1], "scaleanchor": "x"} if n_classes == 3 else {"range": [-0.3, 0.5]}
    return fixed | {"range": [-0.14, 1.14]}, fixed | up


def _dot(proba: Floats) -> Trace:
    marker = {"color": ACCENT, "size": 15, "symbol": "diamond"}
    return scatter(placed(proba[None]), mode="markers", marker=marker)


def _members(members: Floats) -> list[Trace]:
    """The credal set, the members in it, and their mean."""
    if not len(members):
        return []
    places = placed(members)
    outline = places[[places[:, 0].argmin(), places[:, 0].argmax()]]
    width = 14
    if members.shape[1] == 3:
        # Perturbed, so that members in a straight line fixed have a hull.
        order = ConvexHull(np.tile(places, (3, 1)), qhull_options="QJ").vertices % len(places)
        outline, width = places[[*order, order[0]]], 2
    else:
        _, column = np.unique((_N_STACKS * places[:, 0]).round(), return_inverse=True)
        level = np.array([(column[:at] == stack).sum() for at, stack in enumerate(column)])
        places[:, 1] = 0.06 + level * min(0.05, 0.4 / (level.max() + 1))
    shade = {
        "fill": "toself",
        "fillcolor": faded(BLUE, 0.2),
        "line": {"color": faded(BLUE, 0.45), "width": width},
    }
    dots = scatter(places, mode="markers", marker={"color": BLUE, "size": 7})
    return [scatter(outline, mode="lines", **shade), dots, _dot(members.mean(axis=0))]


def three_levels(members: Floats, names: Sequence[str], height: int = 235) -> go.Figure:
    """A label, a probability and a set of probabilities, for one point's (members, classes)."""
    mean, panels = members.mean(axis=0), Panels(3, 3, gaps=(0.05, 0))
    top, axes = int(mean.argmax()), _axes(len(names))
    levels = {
        f"A label: {plain(names[top])}": [_dot(np.eye(len(names))[top])],
        f"A probability: {mean[top]:.2f}": [_dot(mean)],
        f"A credal set: {members[:, top].min():.2f} to {members[:, top].max():.2f}": _members(
            members
        ),
    }
    for heading, traces in levels.items():
        panels.add(f"<b>{heading}</b>", _frame(names) + traces, *axes)
    return panels.figure(height if len(names) == 3 else 170, showlegend=False)


def sandbox_figure(members: Floats, names: Sequence[str]) -> go.Figure:
    lattice = simplex_lattice(len(names), _LATTICE_STEPS[len(names)])
    hover = targets(placed(lattice), text=[", ".join(f"{p:.3g}" for p in row) for row in lattice])
    xaxis, yaxis = _axes(len(names))
    traces = [*_frame(names), *_members(members), hover | {"hoverinfo": "text"}]
    height = 430 if len(names) == 3 else 260
    return figure(
        traces,
        height,
        xaxis=xaxis,
        yaxis=yaxis,
        showlegend=False,
        hoverdistance=-1,
        hovermode="closest",
    )
