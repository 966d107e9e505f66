"""What a parameter does: a map per value, and summaries over seeds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from ppu_core.base.declarations import Choice
from ppu_core.base.wording import counted
from ppu_core.experiments.engine.settings import PARAMETERS, Settings, keys_of
from ppu_core.experiments.studies.map_tables import WITH_DATA, panel_work
from ppu_core.experiments.studies.sensitivity import (
    N_SEEDS,
    SUMMARY,
    SensitivityRequest,
    Sweep,
    SweepMaps,
    SweepSummaries,
    run_sweep_maps,
    run_sweep_summaries,
    sweepable,
    values_of,
)
from ppu_core.figures.common.scenes import Scene
from ppu_core.figures.common.small_maps import table_scene
from ppu_core.figures.sensitivity import (
    sweep_curves,
    sweep_film,
    sweep_table,
    sweep_title,
    value_labels,
)
from ppu_core.ui.charts import show
from ppu_core.ui.controls.base import Controls
from ppu_core.ui.controls.sidebar import SHARED_SCALE, Sidebar
from ppu_core.ui.downloads import download, picture_download
from ppu_core.ui.live.films import Maps
from ppu_core.ui.live.maps import live_maps, still_maps
from ppu_core.ui.pages.page import Page
from ppu_core.ui.running import SHARED_CACHE, progress_bar
from ppu_core.ui.sweep_notes import curves_note, mean_score_finding, table_note
from ppu_core.ui.text import heading, reading_note

NO_SECOND = "none"

_MAP_SIDE = 185
_TABLE_HEIGHT, _LONE_TABLE_HEIGHT = 330, 570


def read_request(controls: Controls) -> SensitivityRequest:
    sidebar = Sidebar(controls)
    sidebar.method_area = sidebar.front.container(gap="xsmall")  # It decides what can be swept.
    with sidebar.front:
        axes = _read_axes(controls)
        summary = controls.control(SUMMARY) if len(axes) > 1 else SUMMARY.default
    sidebar.hidden = set(axes)
    sidebar.model(sidebar.problem())
    with sidebar.front:
        has_maps = Sweep(controls.settings, axes).mapped()
        read = controls.control if has_maps else controls.value
        with_data, shared = read(WITH_DATA), read(SHARED_SCALE)
        controls.control("percentile")
    with sidebar.folded:
        n_seeds = controls.control(N_SEEDS)
    sidebar.view()
    controls.publish()
    return SensitivityRequest(Sweep(controls.settings, axes, n_seeds), summary, shared, with_data)


def _read_axes(controls: Controls) -> dict[str, Any]:
    """What can be swept depends on controls further down, so their values are read first."""
    chosen = Settings({key: controls.peek(key) for key in ("problem", "classifier", "method")})
    keys = [*keys_of(chosen.problem), *keys_of(chosen.method)]
    chosen |= {key: controls.peek(key) for key in keys}
    options = sweepable(chosen | {"sampling": controls.peek("sampling")})
    first = controls.control(Choice("sweep", "Sweep", _default_sweep(controls, options), options))
    axes = {first: controls.control(values_of(first, chosen))}
    # A swept source has no control, so it brings neither its own options nor its classifier's.
    if first == "sampling":
        options = sweepable(chosen)
    elif first not in sweepable(chosen):
        options.pop("sampling", None)
    others = {NO_SECOND: "Nothing"} | {key: label for key, label in options.items() if key != first}
    if (second := controls.control(Choice("against", "Against", NO_SECOND, others))) != NO_SECOND:
        axes[second] = controls.control(values_of(second, chosen))
    return axes


def _default_sweep(controls: Controls, options: Mapping[str, str]) -> str:
    """Sample size, unless that would discard what a link says: then the problem's first key."""
    of_the_problem = next(iter(options))
    size_is_taken = controls.is_given("n_samples") or controls.is_given("against", "n_samples")
    has_values = controls.is_given(f"values.{of_the_problem}")
    return of_the_problem if size_is_taken or has_values else "n_samples"


def sweep_scene(result: SweepMaps) -> Scene:
    request = result.request
    return _named(
        table_scene(request.table, result.panels, request.shared_scale, _MAP_SIDE), request.sweep
    )


def _named(scene: Scene, sweep: Sweep) -> Scene:
    """A saved figure lacks the page's heading, which says what is swept."""
    return replace(scene, heading_names=tuple(PARAMETERS[key].label for key in sweep.axes))


MAPS = Maps(
    "sweep maps",
    run_sweep_maps,
    sweep_scene,
    lambda request: panel_work([panel for row in request.table for panel in row]),
)


def draw_summaries(controls: Controls, result: SweepSummaries) -> go.Figure:
    """Curves for one swept key, and a table for two. Gives the figure back, for the download."""
    sweep = result.request.sweep
    if len(sweep.axes) > 1:
        height = _TABLE_HEIGHT if result.panels else _LONE_TABLE_HEIGHT
        figure = sweep_table(sweep, result.runs, result.request.summary, height)
        show(figure, "sweep table")
        reading_note(table_note(result))
        return figure
    figure = sweep_curves(sweep, result.runs)
    film, curves = st.columns([3, 7])
    with film:
        frames = sweep_film(result.maps, value_labels(sweep)[0])
        still_maps(controls, "sweep film", [_named(frame, sweep) for frame in frames])
    with curves:
        show(figure, "sweep curves")
    st.markdown(mean_score_finding(sweep, result.runs))
    reading_note(curves_note(sweep))
    return figure


def draw_downloads(result: SweepSummaries, figures: Sequence[Scene | go.Figure]) -> None:
    sweep = result.request.sweep
    with st.popover("Download", icon=":material/download:", type="tertiary"):
        download("Numbers per seed (CSV)", lambda: result.runs.to_csv(index=False), "sweep.csv")
        title = f"{sweep_title(sweep)}, on {sweep.settings.problem.label}"
        picture_download(figures, "sweep", title)


def _show(
    controls: Controls, request: SensitivityRequest
) -> tuple[SweepSummaries, list[Scene | go.Figure]]:
    """Gives the pictures back, for the download. A sweep with many lines has no maps."""
    request.sweep.check()
    maps = live_maps(controls, MAPS, request) if request.table else SweepMaps(request, ())
    with progress_bar() as progress:
        result = run_sweep_summaries(maps, SHARED_CACHE, progress)
    figure = draw_summaries(controls, result)
    return result, [sweep_scene(maps), figure] if request.table else [figure]


def _picture(controls: Controls) -> None:
    _show(controls, read_request(controls))


def _full(controls: Controls) -> None:
    request = read_request(controls)
    size = _size_of(request.sweep)
    top = st.container(horizontal=True, vertical_alignment="center")
    with top:
        heading(sweep_title(request.sweep), size)
    result, figures = _show(controls, request)
    with top:
        draw_downloads(result, figures)


def _size_of(sweep: Sweep) -> str:
    counts = " × ".join(str(len(values)) for values in sweep.axes.values())
    seconds = math.ceil(sweep.check())
    seeds, runs = counted(sweep.n_seeds, "seed"), counted(sweep.n_runs, "run")
    return f"{counts} values × {seeds} = {runs}, about {seconds} s"


PAGE = Page("sensitivity", _picture, _full, {"resolution": 60, "n_members": 32})
