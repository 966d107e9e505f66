"""A benchmark task's leaderboard, its curves, and the rows that each method queried."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ppu_core.experiments.engine.grids import data_grid
from ppu_core.experiments.engine.settings import Settings
from ppu_core.experiments.studies.scoreboard.data import Source
from ppu_core.experiments.studies.scoreboard.methods import Methods
from ppu_core.experiments.studies.scoreboard.tasks import ROUNDS, Result, Task
from ppu_core.figures.common import layers
from ppu_core.figures.common.lines import band, curve, whiskers
from ppu_core.figures.common.scenes import Cell, Dots, Scene
from ppu_core.figures.common.style import (
    BLUE,
    CLASS_COLOURS,
    GREY,
    INK,
    PURPLE,
    Trace,
    axis,
    figure,
    title,
)

HEIGHT = 440

_COLOURS = (*CLASS_COLOURS[:6], PURPLE)
_QUERY_RADIUS = 0.016
_QUERY_MAP = {"resolution": 40, "zoom": 1.2}


def leaderboard_chart(
    table: pd.DataFrame, methods: Methods, heading: str, better: str
) -> go.Figure:
    """Plot each method's mean and interval. Those level with the best are in colour."""
    places = np.arange(len(table))
    traces = []
    for colour, chosen in ((BLUE, table.leads), (GREY, ~table.leads)):
        rows = table[chosen].replace([np.inf, -np.inf], np.nan)
        dots = {"marker": {"size": 10}, "error_x": whiskers(rows["mean"], rows.low, rows.high)}
        traces.append(
            curve(
                rows["mean"],
                places[chosen],
                "",
                colour,
                "solid",
                mode="markers",
                hoverinfo="x",
                **dots,
            )
        )
    names = [methods[name].label for name in table.index]
    return figure(
        traces,
        HEIGHT,
        title=title(heading),
        xaxis=axis(f"{better} is better", showgrid=True, hoverformat=".3f"),
        yaxis=axis(tickvals=places, ticktext=names, range=[len(table) - 0.5, -0.5]),
    )


def task_curves(
    task: Task, seeds: Sequence[Mapping[str, Result]], methods: Methods, best: str
) -> go.Figure:
    """Plot each method's mean over the seeds, with ± one standard error around the best."""
    traces: list[Trace] = []
    for at, name in enumerate(seeds[0]):
        curves = np.array([run[name].curve for run in seeds])
        (x, y), method = curves.mean(axis=0), methods[name]
        colour = GREY if method.is_baseline else _COLOURS[at % len(_COLOURS)]
        dash = "dot" if method.is_random else "solid" if at < len(_COLOURS) else "dash"
        traces.append(curve(x, y, method.label, colour, dash))
        if name == best and len(seeds) > 1:
            error = curves[:, 1].std(axis=0, ddof=1) / np.sqrt(len(seeds))
            traces.insert(0, band(x, y - error, y + error, colour, method.label))
    return figure(
        traces,
        HEIGHT,
        title=title(task.label),
        xaxis=axis(task.curve_axis),
        yaxis=axis("accuracy", tickformat="~%", hoverformat=".1%"),
        legend={
            "orientation": "v",
            "x": 1.02,
            "xanchor": "left",
            "y": 1,
            "yanchor": "top",
            "yref": "paper",
            "tracegroupgap": 0,
        },
    )


def query_maps(source: Source, results: Mapping[str, Result], methods: Methods) -> Scene:
    """Map the initial rows and the queried rows on the true probabilities."""
    assert source.toy is not None
    data = source.dataset(np.arange(len(source.y)))
    grid = data_grid(data, Settings(_QUERY_MAP))
    truth = layers.probability_layers(source.toy.posterior(grid.points), data.class_names)
    cells = []
    for name, result in results.items():
        initial, queried = np.split(source.X[result.queried], [len(result.queried) // ROUNDS])
        points = [
            Dots(initial, GREY, _QUERY_RADIUS, "initial rows"),
            Dots(queried, INK, _QUERY_RADIUS, "queried rows"),
        ]
        cells.append(Cell(methods[name].label, grid, [*truth, *points]))
    return Scene(cells, 6, 170)
