"""Small maps side by side, across classifiers, sources of members, methods or problems."""

from dataclasses import replace
from functools import partial

from ppu_core.base.declarations import Declaration
from ppu_core.experiments.studies.compare import (
    ACROSS,
    MAPS,
    CompareRequest,
    Comparison,
    down_choice,
    item_choices,
    run_comparison,
)
from ppu_core.experiments.studies.map_tables import DATA, WITH_DATA, panel_work
from ppu_core.figures.common.layers import MAX_POINTS_DRAWN
from ppu_core.figures.common.scenes import Scene
from ppu_core.figures.common.small_maps import table_scene
from ppu_core.ui.controls.base import Controls
from ppu_core.ui.controls.sidebar import SHARED_SCALE, Sidebar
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
    request, percentile = result.request, result.request.settings["percentile"]
    one_scale = request.shared_scale or percentile
    scale = "All panels share one scale." if one_scale else "Each panel has its own scale."
    if all(panel.kind == DATA for panel in request.panels):
        reading_note(_data_note(request))
    elif result.context is None:
        reading_note("Paler is less sure. The solid boundary is learned, and the dotted one true.")
    elif request.varies("method"):
        hint = "" if percentile else "Percentiles put all methods on one."
        reading_note(f"Brighter means less trust. {scale} {hint} {floor_note(result.context)}")
    elif request.varies("sampling") or request.varies("classifier"):
        # What holds for the first panel's model need not hold for the others.
        score_note(replace(result.context, sampling=""), f"{scale} {_seed_note(request)}")
    else:
        score_note(result.context, scale)


def _data_note(request: CompareRequest) -> str:
    n_rows = request.settings["n_samples"]
    some = f" {MAX_POINTS_DRAWN:,} of {n_rows:,} are drawn." * (n_rows > MAX_POINTS_DRAWN)
    hole = any(panel.settings.toy().dead_zone for panel in request.panels)
    return (
        f"Each dot is a training point, coloured by its class.{some} The dotted curve is the true "
        f"boundary{', and the dotted square a dead zone' * hole}."
    )


def _seed_note(request: CompareRequest) -> str:
    unmoved = dict.fromkeys(
        f"“{run.classifier.label}”"
        for run in request.scored
        if run.sampling.name == "seed" and not run.classifier.seeded and "proba" in run.method.needs
    )
    if not unmoved:
        return ""
    return f"**Seeds barely change {' or '.join(unmoved)}, so its members are all but identical.**"


def _show(controls: Controls, request: CompareRequest) -> None:
    draw_note(live_maps(controls, PANELS, request))


def _picture(controls: Controls) -> None:
    _show(controls, read_request(controls))


def _full(controls: Controls) -> None:
    request = read_request(controls)
    first = request.panels[0].settings
    one_method = request.scored and not request.varies("method")
    scored = f"{first.score_title(first.n_classes)}, for " if one_method else ""
    heading("Compare", f"{scored}{ACROSS.show(request.across).lower()} side by side")
    _show(controls, request)


PAGE = Page("compare", _picture, _full, {"resolution": 70})
