"""TracIn close up: per assumed label, against its threshold, and step by step at one point."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from ppu_core.base.declarations import Choice
from ppu_core.base.progress import nth_of
from ppu_core.experiments.engine.budget import Work, check_budget
from ppu_core.experiments.engine.grids import Grid, toy_grid
from ppu_core.experiments.engine.landscapes import score_map
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.settings import PARAMETERS
from ppu_core.experiments.studies.tracin import (
    HIGHEST_TRAINING_SCORES,
    THESIS_VALUES,
    VARIED,
    thresholded,
    trace_fine_tuning,
)
from ppu_core.figures.common.layers import point_layers
from ppu_core.figures.common.maps import Point
from ppu_core.figures.common.small_maps import score_cells, small_maps
from ppu_core.figures.tracin import (
    before_and_after,
    loss_curves,
    threshold_histograms,
    threshold_maps,
)
from ppu_core.ui.charts import show
from ppu_core.ui.link import Link
from ppu_core.ui.pointing import POINT, point_entry
from ppu_core.ui.running import SHARED_CACHE, progress_bar
from ppu_core.ui.score_notes import scale_note, score_note, tuning_note
from ppu_core.ui.sidebar import SHARED_SCALE, Sidebar
from ppu_core.ui.text import reading_note

DEFAULTS = {"method": "tracin", "problem": "blobs", "resolution": 60}
VIEW = Choice("view", "View", "labels", {"labels": "By label", "threshold": "Threshold"})


def draw(link: Link) -> None:
    with st.sidebar.container(gap="xsmall"):
        view = link.control(VIEW, segmented=True, label_visibility="collapsed")
        varied = link.control(VARIED) if view == "threshold" else VARIED.default
        shared = link.control(SHARED_SCALE) if varied in THESIS_VALUES else True
    sidebar = Sidebar(
        link, hidden={varied} | ({"tracin.automatic"} if varied in THESIS_VALUES else set())
    )
    n_classes = sidebar.problem()
    sidebar.parameters(link.settings.method, n_classes, folded=False)
    sidebar.control("percentile")
    sidebar.control("seed", folded=True)
    sidebar.view()
    sidebar.parameters(link.settings.classifier, n_classes)
    top = st.container(horizontal=True, vertical_alignment="center")
    with top:
        link.heading("TracIn", "how much would the network learn from being told a label here?")
        point = link.value(POINT)
        names = {label: f"as class {label}" for label in range(n_classes)}
        told = Choice("label", "Follow up", 1, names)
        label = link.control(told, segmented=True, label_visibility="collapsed") if point else 0
    link.publish()

    pipeline, grid = Pipeline.on_toy(link.settings, SHARED_CACHE), toy_grid(link.settings)
    pipelines = [pipeline.but({varied: value}) for value in THESIS_VALUES.get(varied, ())] or [
        pipeline
    ]
    n_rows = len(pipeline.data.y)
    n_points = len(grid.points) + n_rows * (view == "threshold")
    check_budget(Work(own.settings, n_rows, n_points, n_classes, False) for own in pipelines)

    def on_click(clicked: Point) -> None:
        link.keep(POINT, clicked)

    if view == "labels":
        _labels(pipeline, grid, point, on_click)
    else:
        _thresholds(pipelines, grid, varied, shared, point, on_click)
    if point:
        _fine_tuning(pipeline, grid, point, label)
    else:
        prompt = "Click a map to watch that point's follow-up training."
        st.info(prompt, icon=":material/ads_click:")
    point_entry(on_click)


def _labels(
    pipeline: Pipeline, grid: Grid, point: Point | None, on_click: Callable[[Point], None]
) -> None:
    with progress_bar() as progress:
        mean = score_map(pipeline, grid, progress)
    labels = range(pipeline.data.n_classes)
    maps = [replace(mean, scores=pipeline.scores(grid.points, label=label)) for label in labels]
    headings = [f"<b>If told class {label}</b>" for label in labels] + ["<b>Their mean: TracIn</b>"]
    cells = score_cells([*maps, mean], headings, point=point, clickable=True)
    cells[-1].traces[1:1] = point_layers(grid, pipeline.data, legend=False)
    show(small_maps(cells, len(cells), 270), "tracin", on_click)
    score_note(pipeline)


def _thresholds(
    pipelines: list[Pipeline],
    grid: Grid,
    varied: str,
    shared: bool,
    point: Point | None,
    on_click: Callable[[Point], None],
) -> None:
    with progress_bar() as progress:
        results = [
            thresholded(own, grid, nth_of(progress, at, len(pipelines)))
            for at, own in enumerate(pipelines)
        ]
    headings = [f"{PARAMETERS[varied].label} {value:g}" for value in THESIS_VALUES.get(varied, ())]
    left, right = [st.container()] * 2 if headings else st.columns([2, 3])
    with left:
        show(
            threshold_maps(results, headings or ["<b>TracIn</b>"], shared, point),
            "tracin",
            on_click,
        )
    with right:
        show(threshold_histograms(results, 220 if headings else 320), "tracin histograms")
    line = scale_note(pipelines[0]) or (
        f"The red line is at the mean of the {HIGHEST_TRAINING_SCORES} highest training scores: "
        "beyond it, a point teaches the network more than nearly any of its own rows."
    )
    reading_note(f"{line} {tuning_note(pipelines[0])}")


def _fine_tuning(pipeline: Pipeline, grid: Grid, point: Point, label: int) -> None:
    trace = trace_fine_tuning(pipeline, grid, point, label)
    left, right = st.columns(2)
    with left:
        show(loss_curves(trace), "follow-up losses")
    with right:
        show(before_and_after(trace, grid, pipeline.data), "follow-up landscape")
    first, last = trace.losses["the point"].iloc[[0, -1]]
    reading_note(
        f"The point's loss goes from {first:.3g} to {last:.3g} nats, a drop of {first - last:.3g}."
    )


if __name__ == "__main__":
    draw(Link("tracin", DEFAULTS))
