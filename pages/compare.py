"""Small maps side by side, across classifiers, ways of resampling, methods or problems."""

from ppu_core.base.declarations import Declaration
from ppu_core.experiments.engine.landscapes import Landscape
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.studies.compare import (
    ACROSS,
    DIMENSIONS,
    KINDS,
    MAPS,
    Panel,
    compare,
    down_choice,
    plan_panels,
)
from ppu_core.figures.common.small_maps import comparison_figure
from ppu_core.ui.charts import show
from ppu_core.ui.link import Link
from ppu_core.ui.running import SHARED_CACHE, as_they_finish, progress_bar
from ppu_core.ui.score_notes import score_note
from ppu_core.ui.sidebar import SHARED_SCALE, Sidebar
from ppu_core.ui.text import reading_note

DEFAULTS = {"resolution": 70}


def draw(link: Link) -> None:
    sidebar = Sidebar(link)
    with sidebar.front:
        across = link.control(ACROSS)
        columns = link.control(DIMENSIONS[across].items, label_visibility="collapsed")
        down = link.control(down_choice(across))
        rows = link.control(
            KINDS if down == MAPS else DIMENSIONS[down].items, label_visibility="collapsed"
        )
        shared = link.control(SHARED_SCALE)
        link.control("percentile")
    sidebar.hidden = {across, down}
    sidebar.model(sidebar.problem())
    sidebar.view()
    panels = plan_panels(link.settings, across, columns, down, rows)
    for declared in {
        own.name: own for panel in panels for own in _varied(panel, across, down)
    }.values():
        sidebar.parameters(declared, n_classes=2)
    link.publish()

    # Again, now that the panels' own parameters have their values.
    panels = plan_panels(link.settings, across, columns, down, rows)
    first = panels[0].settings
    one_method = "method" not in (across, down) and panels[-1].kind == "uncertainty"
    scored = f"{first.score_title(first.n_classes)}, for " * one_method
    link.heading("Compare", f"{scored}{ACROSS.show(across).lower()} side by side")

    def draw_panels(done: list[Landscape]) -> None:
        show(comparison_figure(panels, done, len(columns), shared), "comparison")

    with progress_bar() as progress:
        as_they_finish(compare(panels, SHARED_CACHE, progress), draw_panels)
    one_scale = shared or link.settings["percentile"]
    scale = "All panels share one scale." if one_scale else "Each panel has its own scale."
    if not any(panel.kind == "uncertainty" for panel in panels):
        reading_note("Paler is less sure. The solid boundary is learned, and the dotted one true.")
    elif "method" in (across, down):
        hint = "" if link.settings["percentile"] else "Percentiles put all methods on one."
        reading_note(f"Brighter means less trust. {scale} {hint}")
    else:
        score_note(Pipeline.on_toy(panels[0].settings, SHARED_CACHE), scale)


def _varied(panel: Panel, *keys: str) -> list[Declaration]:
    """The panel's own problem, classifier or method, whose parameters the sidebar still lacks."""
    return [getattr(panel.settings, key) for key in keys if key not in (MAPS, "sampling")]


if __name__ == "__main__":
    draw(Link("compare", DEFAULTS))
