"""TracIn's threshold, and one point's fine-tuning."""

from collections.abc import Sequence
from dataclasses import replace

import plotly.graph_objects as go

from ppu_core.experiments.engine.settings import PARAMETERS
from ppu_core.experiments.studies.tracin import (
    THESIS_VALUES,
    FineTuningTrace,
    LabelMaps,
    Thresholded,
    ThresholdMaps,
    TracedPoint,
)
from ppu_core.figures.common import layers
from ppu_core.figures.common.histograms import histogram_traces, score_bins
from ppu_core.figures.common.lines import curve
from ppu_core.figures.common.maps import score_limits, with_layers
from ppu_core.figures.common.panels import Panels
from ppu_core.figures.common.scenes import Cell, Marker, Scene
from ppu_core.figures.common.small_maps import score_cells
from ppu_core.figures.common.style import ACCENT, BLUE, CONTOUR, GREY, PURPLE, axis, figure, title

_MAX_MARKED_STEPS = 11  # Longer curves have no room for a marker and a tick per step.


def label_maps(result: LabelMaps) -> Scene:
    request = result.request
    headings = [f"If told class {label}" for label in range(len(result.by_label))]
    *cells, mean = score_cells(
        [*result.by_label, result.mean], [*headings, "Their mean: TracIn"], point=request.point
    )
    cells.append(with_layers(mean, *layers.point_layers(request.data), at=1))
    return Scene(cells, len(cells), 260)


def threshold_maps(result: ThresholdMaps) -> Scene:
    request, varied = result.request, result.request.varied
    headings = [f"{PARAMETERS[varied].label} {value:g}" for value in THESIS_VALUES.get(varied, ())]
    maps, cells = [panel.map for panel in result.panels], []
    scored = score_cells(maps, headings or ["TracIn"], request.shared_scale, request.point)
    for cell, panel in zip(scored, result.panels, strict=True):
        added = layers.point_layers(request.data)
        if not request.settings["percentile"]:
            level = layers.level_layer(cell.grid, panel.map.scores, panel.threshold)
            added.append(replace(level, label="threshold"))
        cells.append(with_layers(cell, *added, at=1))
    return Scene(cells, len(cells), 290)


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
            "",
            traces,
            axis(settings.unit, nticks=4),
            axis("share of points" * (not index), tickformat=".0%", rangemode="tozero"),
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


def before_and_after(result: TracedPoint) -> Scene:
    trace, grid, data = result.trace, result.request.grid, result.request.data
    cells = [
        Cell(
            heading,
            grid,
            [
                *layers.probability_layers(proba, data.class_names),
                *layers.point_layers(data),
                *layers.boundary_layers(grid, proba),
                Marker(trace.point),
            ],
            layers.probability_readouts(proba, data.class_names),
        )
        for heading, proba in (("Before", trace.before), ("After", trace.after))
    ]
    return Scene(cells, len(cells), 200)


def fine_tuning_maps(result: TracedPoint) -> Scene:
    """The probabilities before and after, and then the log loss of the label that was taught."""
    trace, loss = result.trace, result.trace.log_loss
    drawn = [
        layers.image(loss, layers.score_scale(score_limits(loss), "nats", fit_key="nats")),
        *layers.dead_zone_outline(result.request.data, "white"),
        Marker(trace.point),
    ]
    heading, readout = (
        f"Log loss of class {trace.label}, after",
        layers.readout("log loss after", loss),
    )
    cells = [*before_and_after(result).cells, Cell(heading, result.request.grid, drawn, [readout])]
    return Scene(cells, len(cells), 260)
