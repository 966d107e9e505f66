"""Small maps side by side, across classifiers, ways of resampling, methods or problems."""

from dataclasses import replace
from functools import partial

from ppu_core.base.declarations import Declaration
from ppu_core.experiments.studies.compare import (
    ACROSS,
    DIMENSIONS,
    KINDS,
    MAPS,
    CompareRequest,
    Comparison,
    down_choice,
    run_comparison,
)
from ppu_core.figures.common.small_maps import (
    comparison_figure,
)
from ppu_core.ui.charts import show
from ppu_core.ui.controls.base import Controls
from ppu_core.ui.controls.sidebar import SHARED_SCALE, Sidebar
from ppu_core.ui.pages.page import Page
from ppu_core.ui.running import SHARED_CACHE, as_they_finish, progress_bar
from ppu_core.ui.score_notes import floor_note, score_note
from ppu_core.ui.text import heading, reading_note


def read_request(controls: Controls) -> CompareRequest:
    sidebar = Sidebar(controls)
    with sidebar.front:
        across = controls.control(ACROSS)
        columns = controls.control(DIMENSIONS[across].items, label_visibility="collapsed")
        down = controls.control(down_choice(across))
        rows = controls.control(
            KINDS if down == MAPS else DIMENSIONS[down].items, label_visibility="collapsed"
        )
        shared = controls.control(SHARED_SCALE)
        controls.control("percentile")
    sidebar.hidden = {across, down}
    sidebar.model(sidebar.problem())
    sidebar.view()
    request = CompareRequest(controls.settings, across, columns, down, rows, shared)
    for declared in _compared(request):
        sidebar.parameters(declared, n_classes=2)
    controls.publish()
    return replace(request, settings=controls.settings)


def _compared(request: CompareRequest) -> list[Declaration]:
    """The panels' problems, classifiers or methods, whose parameters the sidebar still lacks."""
    keys = [key for key in (request.across, request.down) if key not in (MAPS, "sampling")]
    found = (getattr(panel.settings, key) for panel in request.panels for key in keys)
    return list({declared.name: declared for declared in found}.values())


def draw_panels(result: Comparison) -> None:
    request = result.request
    figure = comparison_figure(
        request.panels, result.landscapes, len(request.columns), request.shared_scale
    )
    show(figure, "comparison")


def draw_note(result: Comparison) -> None:
    request, percentile = result.request, result.request.settings["percentile"]
    one_scale = request.shared_scale or percentile
    scale = "All panels share one scale." if one_scale else "Each panel has its own scale."
    if not _shows_scores(request):
        reading_note("Paler is less sure. The solid boundary is learned, and the dotted one true.")
    elif request.varies("method"):
        hint = "" if percentile else "Percentiles put all methods on one."
        reading_note(f"Brighter means less trust. {scale} {hint} {floor_note(result.context)}")
    else:
        score_note(result.context, scale)


def _shows_scores(request: CompareRequest) -> bool:
    return any(panel.kind == "uncertainty" for panel in request.panels)


def _show(request: CompareRequest) -> None:
    with progress_bar() as progress:
        result = as_they_finish(
            partial(run_comparison, request, SHARED_CACHE, progress), draw_panels
        )
    draw_note(result)


def _picture(controls: Controls) -> None:
    _show(read_request(controls))


def _full(controls: Controls) -> None:
    request = read_request(controls)
    first = request.panels[0].settings
    one_method = _shows_scores(request) and not request.varies("method")
    scored = f"{first.score_title(first.n_classes)}, for " if one_method else ""
    heading("Compare", f"{scored}{ACROSS.show(request.across).lower()} side by side")
    _show(request)


PAGE = Page("compare", _picture, _full, {"resolution": 70})
