"""Small maps side by side, across classifiers, sources of members, methods or problems."""

from collections import Counter
from dataclasses import replace
from functools import partial

import streamlit as st

from ppu_core.base.declarations import Declaration
from ppu_core.base.wording import joined
from ppu_core.experiments.studies.compare import (
    ACROSS,
    MAPS,
    CompareRequest,
    Comparison,
    down_choice,
    item_choices,
    run_comparison,
)
from ppu_core.experiments.studies.map_tables import DATA, WITH_DATA, map_numbers, panel_work
from ppu_core.figures.common.layers import MAX_POINTS_DRAWN
from ppu_core.figures.common.scenes import Scene
from ppu_core.figures.common.small_maps import table_scene
from ppu_core.ui.controls.base import Controls
from ppu_core.ui.controls.sidebar import SHARED_SCALE, Sidebar
from ppu_core.ui.downloads import download, picture_download
from ppu_core.ui.live.films import Maps
from ppu_core.ui.live.maps import live_maps
from ppu_core.ui.pages.page import Page
from ppu_core.ui.score_notes import floor_note, score_note
from ppu_core.ui.text import heading, reading_note


def read_request(controls: Controls) -> CompareRequest:
    sidebar = Sidebar(controls)
    with sidebar.front:
        across = controls.peek(ACROSS)
        down = controls.peek(down_choice(across))
        of_columns, of_rows = item_choices(across, down)
        rearranged = partial(controls.release_defaults, of_columns, of_rows)
        controls.control(ACROSS, on_change=rearranged)
        columns = controls.control(of_columns, label_visibility="collapsed")
        controls.control(down_choice(across), on_change=rearranged)
        rows = controls.control(of_rows, label_visibility="collapsed")
        with_data = down != MAPS and controls.control(WITH_DATA)
        shared = controls.control(SHARED_SCALE)
        controls.control("percentile")
    sidebar.hidden = {across, down}
    sidebar.model(sidebar.problem())
    sidebar.view()
    request = CompareRequest(controls.settings, across, columns, down, rows, shared, with_data)
    for declared in _compared(request):
        sidebar.parameters(declared, n_classes=2)
    controls.publish()
    return replace(request, settings=controls.settings)


def _compared(request: CompareRequest) -> list[Declaration]:
    """What the panels use, of which the sidebar may still lack the parameters."""
    keys = ["classifier", "sampling", *filter(request.varies, ("method", "problem"))]
    existing = [panel.settings for panel in request.panels if not panel.missing]
    found = (getattr(settings, key) for key in keys for settings in existing)
    return list({declared.name: declared for declared in found}.values())


def comparison_scene(result: Comparison) -> Scene:
    return table_scene(result.request.table, result.maps, result.request.shared_scale)


PANELS = Maps("comparison", run_comparison, comparison_scene, lambda r: panel_work(r.panels))


def draw_note(result: Comparison) -> None:
    request, scale = result.request, _scale_note(result.request)
    if all(panel.kind == DATA for panel in request.panels):
        reading_note(_data_note(request))
    elif result.context is None:
        true = ", and the dotted one true" * any(_truths(request))
        reading_note(
            f"Paler is less sure. The solid boundary is learned{true}.{_no_truth(request)}"
        )
    elif request.varies("method"):
        several = len({run.unit for run in request.scored}) > 1
        hint = "Percentiles put all methods on one scale." * several
        reading_note(f"Brighter means less trust. {scale} {hint} {floor_note(result.context)}")
    elif request.varies("sampling") or request.varies("classifier"):
        # What holds for the first panel's model need not hold for the others.
        score_note(replace(result.context, sampling=""), f"{scale} {_seed_note(request)}")
    else:
        score_note(result.context, scale)


def _scale_note(request: CompareRequest) -> str:
    """Which maps of scores can be compared by their colours."""
    units = Counter(run.unit for run in request.scored)
    if units.total() < 2:
        return ""
    if not (request.shared_scale or request.settings["percentile"]):
        return "Each map of scores has its own scale, which is under it."
    if len(units) == 1:
        return "All maps of scores share one scale."
    sharing = [
        f"The {count} in “{unit}” share a scale." for unit, count in units.items() if count > 1
    ]
    lead = f"The scores are in {len(units)} units, so each map has its scale under it."
    return " ".join([lead, *sharing])


def _data_note(request: CompareRequest) -> str:
    n_rows = request.settings["n_samples"]
    some = f" {MAX_POINTS_DRAWN:,} of {n_rows:,} are drawn." * (n_rows > MAX_POINTS_DRAWN)
    hole = any(panel.settings.toy().dead_zone for panel in request.panels)
    dotted = (
        f" The dotted curve is the true boundary{', and the dotted square a dead zone' * hole}."
    )
    return (
        f"Each dot is a training point, coloured by its class.{some}"
        f"{dotted * any(_truths(request))}{_no_truth(request)}"
    )


def _truths(request: CompareRequest) -> list[bool]:
    return [panel.settings.problem.has_truth for panel in request.panels]


def _no_truth(request: CompareRequest) -> str:
    problems = (panel.settings.problem for panel in request.panels)
    unknown = dict.fromkeys(f"“{problem.label}”" for problem in problems if not problem.has_truth)
    return f" The true boundary of {joined(list(unknown))} is not known." if unknown else ""


def _seed_note(request: CompareRequest) -> str:
    unmoved = dict.fromkeys(
        f"“{run.classifier.label}”"
        for run in request.scored
        if run.sampling.name == "seed" and not run.classifier.seeded and "proba" in run.method.needs
    )
    if not unmoved:
        return ""
    return f"**Seeds barely change {' or '.join(unmoved)}, so its members are all but identical.**"


def draw_downloads(result: Comparison, title: str) -> None:
    def numbers() -> str:
        return map_numbers(result.request.panels, result.maps).to_csv(index=False)

    with st.popover("Download", icon=":material/download:", type="tertiary"):
        picture_download([comparison_scene(result)], "comparison", title)
        download("Grids (CSV)", numbers, "comparison.csv")


def _show(controls: Controls, request: CompareRequest) -> Comparison:
    result = live_maps(controls, PANELS, request)
    draw_note(result)
    return result


def _picture(controls: Controls) -> None:
    _show(controls, read_request(controls))


def _full(controls: Controls) -> None:
    request = read_request(controls)
    first = request.panels[0].settings
    one_method = request.scored and not request.varies("method")
    scored = f"{first.score_title(first.n_classes)}, for " if one_method else ""
    summary = f"{scored}{ACROSS.show(request.across).lower()} side by side"
    top = st.container(horizontal=True, vertical_alignment="center")
    with top:
        heading("Compare", summary)
    result = _show(controls, request)
    with top:
        draw_downloads(result, summary[0].upper() + summary[1:])


PAGE = Page("compare", _picture, _full, {"resolution": 70})
