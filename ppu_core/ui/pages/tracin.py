"""TracIn close up: per assumed label, against its threshold, and step by step at one point."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ppu_core.base.declarations import Choice
from ppu_core.base.progress import Progress
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.studies.tracin import (
    HIGHEST_TRAINING_SCORES,
    THESIS_VALUES,
    VARIED,
    TracedPoint,
    TracInRequest,
    run_label_maps,
    run_threshold_maps,
    run_trace,
)
from ppu_core.figures.tracin import (
    before_and_after,
    fine_tuning_maps,
    label_maps,
    loss_curves,
    threshold_histograms,
    threshold_maps,
)
from ppu_core.ui.charts import show
from ppu_core.ui.controls.base import Controls
from ppu_core.ui.controls.pointing import POINT, click_prompt, point_entry, point_setter
from ppu_core.ui.controls.sidebar import SHARED_SCALE, Sidebar
from ppu_core.ui.live.films import Maps
from ppu_core.ui.live.maps import Pointer, live_maps, still_maps
from ppu_core.ui.pages.page import Page
from ppu_core.ui.running import SHARED_CACHE
from ppu_core.ui.score_notes import scale_note, score_note, tuning_note
from ppu_core.ui.text import heading, reading_note

VIEW = Choice(
    "view", "View", "labels", {"labels": "By label", "threshold": "Threshold", "point": "Point"}
)

_CURVES_HEIGHT = 230
_HISTOGRAM_HEIGHT_BELOW, _HISTOGRAM_HEIGHT_BESIDE = 220, 320


def read_request(controls: Controls, top: DeltaGenerator) -> TracInRequest:
    """The choice of label for the chosen point is drawn in `top`."""
    with st.sidebar.container(gap="xsmall"):
        view = controls.control(VIEW, segmented=True, label_visibility="collapsed")
        varied = controls.control(VARIED) if view == "threshold" else VARIED.default
        shared = controls.control(SHARED_SCALE) if varied in THESIS_VALUES else True
    n_classes = _read_settings(
        controls, {varied, "tracin.automatic"} if varied in THESIS_VALUES else set()
    )
    if view == "point" and controls.peek(POINT) is None:
        controls.keep(POINT, (0.0, 0.0))
    point, label = controls.value(POINT), 0
    if point:
        with top:
            told = _label_choice(n_classes)
            label = controls.control(told, segmented=True, label_visibility="collapsed")
    controls.publish()
    return TracInRequest(controls.settings, varied, shared, point, label)


def _label_choice(n_classes: int) -> Choice:
    names = {label: f"as class {label}" for label in range(n_classes)}
    return Choice("label", "Fine-tune", 1, names)


def _follow_panel(controls: Controls, n_classes: int, panel: int) -> None:
    """A label's panel chooses that label. The last panel, their mean, leaves the choice alone."""
    if panel < n_classes:
        controls.keep(_label_choice(n_classes), panel)


def _read_settings(controls: Controls, hidden: set[str]) -> int:
    """Gives the number of classes."""
    sidebar = Sidebar(controls, hidden)
    n_classes = sidebar.problem()
    sidebar.parameters(controls.settings.method, n_classes, folded=False)
    sidebar.control("percentile")
    sidebar.control("seed", folded=True)
    sidebar.view()
    sidebar.parameters(controls.settings.classifier, n_classes)
    return n_classes


def _traced(request: TracInRequest, cache: StageCache, progress: Progress) -> TracedPoint:
    traced = run_trace(request, cache, progress)
    assert traced is not None
    return traced


LABELS = Maps("tracin by label", run_label_maps, label_maps)
THRESHOLDS = Maps("tracin thresholds", run_threshold_maps, threshold_maps)
FINE_TUNING = Maps("fine-tuning", _traced, fine_tuning_maps, work=lambda request: [])


def _show_thresholds(controls: Controls, request: TracInRequest, pointer: Pointer) -> None:
    if request.varied in THESIS_VALUES:
        areas, height = [st.container()] * 2, _HISTOGRAM_HEIGHT_BELOW
    else:
        areas, height = list(st.columns([2, 3])), _HISTOGRAM_HEIGHT_BESIDE
    with areas[0]:
        result = live_maps(controls, THRESHOLDS, request, pointer)
    with areas[1]:
        show(threshold_histograms(result.panels, height), "tracin histograms")
    line = scale_note(result.context) or (
        f"The red line is at the mean of the {HIGHEST_TRAINING_SCORES} highest training scores: "
        "beyond it, a point teaches the network more than nearly any of its own rows."
    )
    reading_note(f"{line} {tuning_note(result.context)}")


def draw_trace(controls: Controls, result: TracedPoint) -> None:
    trace = result.trace
    left, right = st.columns(2)
    with left:
        show(loss_curves(trace), "fine-tuning losses")
    with right:
        still_maps(controls, "before and after", [before_and_after(result)])
    first, last = trace.point_losses[[0, -1]]
    reading_note(
        f"Told class {trace.label}. The point's loss goes from {first:.3g} to {last:.3g} nats, "
        f"a drop of {first - last:.3g}."
    )


def draw_point(result: TracedPoint) -> None:
    """One point's fine-tuning alone, which needs no TracIn map and so allows many steps."""
    trace = result.trace
    show(loss_curves(trace, _CURVES_HEIGHT), "fine-tuning losses")
    first, last = trace.point_losses[[0, -1]]
    reading_note(
        f"The third map is −log p(class {trace.label}) after the last step, so it is dark where "
        f"the network expects that class. At the cross it went from {first:.3g} to {last:.3g} nats."
    )


def _show(controls: Controls, top: DeltaGenerator) -> None:
    request, on_click = read_request(controls, top), point_setter(controls)
    if controls.peek(VIEW) == "point":
        draw_point(live_maps(controls, FINE_TUNING, request, Pointer(on_click)))
        point_entry(on_click)
        return
    if controls.peek(VIEW) == "labels":
        pointer = Pointer(on_click, partial(_follow_panel, controls, request.data.n_classes))
        score_note(live_maps(controls, LABELS, request, pointer).context)
    else:
        _show_thresholds(controls, request, Pointer(on_click))
    if traced := run_trace(request, SHARED_CACHE):
        draw_trace(controls, traced)
    else:
        click_prompt("Click a map to watch the network being fine-tuned on that point.")
    point_entry(on_click)


def _picture(controls: Controls) -> None:
    _show(controls, st.container())


def _full(controls: Controls) -> None:
    top = st.container(horizontal=True, vertical_alignment="center")
    with top:
        heading("TracIn", "how much would the network learn from being told a label here?")
    _show(controls, top)


PAGE = Page("tracin", _picture, _full, {"method": "tracin", "problem": "blobs", "resolution": 60})
