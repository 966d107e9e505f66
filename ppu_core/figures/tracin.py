"""TracIn's threshold, and one point's fine-tuning."""

from collections.abc import Sequence
from dataclasses import replace

import plotly.graph_objects as go

from ppu_core.experiments.engine.datasets import Dataset
from ppu_core.experiments.engine.grids import Grid
from ppu_core.experiments.studies.tracin import FineTuningTrace, Thresholded
from ppu_core.figures.common import layers
from ppu_core.figures.common.lines import curve
from ppu_core.figures.common.maps import Point, dead_zone_outline, score_limits
from ppu_core.figures.common.panels import Panels
from ppu_core.figures.common.small_maps import Cell, score_cells, small_maps
from ppu_core.figures.common.style import ACCENT, BLUE, CONTOUR, GREY, PURPLE, axis, figure, title
from ppu_core.figures.titanic import histogram_traces, score_bins

_MAX_MARKED_STEPS = 11  # Longer curves have no room for a marker and a tick per step.


def threshold_maps(
    results: Sequence[Thresholded], headings: Sequence[str], shared: bool, point: Point | None
) -> go.Figure:
    maps = [result.map for result in results]
    cells = []
    for cell, result in zip(
        score_cells(maps, headings, shared, point=point, clickable=True), results, strict=True
    ):
        added = layers.point_layers(cell.grid, cell.data, legend=False)
        if not result.map.settings["percentile"]:
            added.append(layers.level_layer(cell.grid, result.map.scores, result.threshold))
        cells.append(replace(cell, traces=[cell.traces[0], *added, *cell.traces[1:]]))
    return small_maps(cells, len(cells), 300)


def threshold_histograms(results: Sequence[Thresholded], height: int = 230) -> go.Figure:
    panels = Panels(len(results), len(results), gaps=(0.05, 0))
    for index, result in enumerate(results):
        settings, groups = (
            result.map.settings,
            {"grid": result.map.scores, "training rows": result.training},
        )
        edges = score_bins(settings, *groups.values())
        traces = histogram_traces(groups, edges, (GREY, PURPLE), legend=not index)
        if not settings["percentile"]:
            top = max(trace["y"].max() for trace in traces)
            traces.append(
                curve([result.threshold] * 2, [0, top], "threshold", CONTOUR, showlegend=not index)
            )
        panels.add(
            "", traces, axis(settings.unit, nticks=4), axis(tickformat=".0%", rangemode="tozero")
        )
    return panels.figure(height, margin={"l": 8, "r": 75, "t": 8, "b": 8})


def loss_curves(trace: FineTuningTrace, height: int = 260) -> go.Figure:
    losses = trace.losses.dropna(axis=1)
    colours = dict(zip(trace.losses, (ACCENT, BLUE, GREY), strict=True))
    mode = "lines+markers" if len(losses) <= _MAX_MARKED_STEPS else "lines"
    traces = [curve(losses.index, losses[name], name, colours[name], mode=mode) for name in losses]
    steps = axis("step", dtick=1) if len(losses) <= _MAX_MARKED_STEPS else axis("step")
    heading = title(f"Loss when fine-tuned on class {trace.label}")
    return figure(
        traces, height, title=heading, xaxis=steps, yaxis=axis("nats", rangemode="tozero")
    )


def before_and_after(trace: FineTuningTrace, grid: Grid, data: Dataset) -> go.Figure:
    return small_maps(_probability_cells(trace, grid, data), 2, 225).update_layout(margin_r=0)


def fine_tuning_maps(trace: FineTuningTrace, grid: Grid, data: Dataset) -> go.Figure:
    """The probabilities before and after, and then the log loss of the label that was taught."""
    loss, marker = trace.log_loss, layers.marker_layer(trace.point)
    heat = layers.score_layer(
        grid, loss, score_limits(loss), colorbar=layers.colour_bar("nats", x=1.005)
    )
    heading = f"<b>Log loss of class {trace.label}, after</b>"
    cells = [
        *_probability_cells(trace, grid, data),
        Cell(heading, [heat, *dead_zone_outline(data, "white"), marker], grid, data),
    ]
    for cell in cells:
        cell.traces.append(layers.click_layer(grid, loss, "log loss after"))
    return small_maps(cells, len(cells), 270)


def _probability_cells(trace: FineTuningTrace, grid: Grid, data: Dataset) -> list[Cell]:
    return [
        Cell(
            f"<b>{heading}</b>",
            [
                *layers.probability_layers(grid, proba, data.class_names, bars=False),
                *layers.point_layers(grid, data, legend=False),
                *layers.boundary_layers(grid, proba, ""),
                layers.marker_layer(trace.point),
            ],
            grid,
            data,
        )
        for heading, proba in (("Before", trace.before), ("After", trace.after))
    ]
