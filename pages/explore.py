"""The probability landscape of a toy problem, beside its uncertainty."""

from typing import Any

import plotly.graph_objects as go
import streamlit as st

from ppu_core.base.declarations import Flag
from ppu_core.base.progress import Progress, portion
from ppu_core.experiments.engine.budget import check_budget
from ppu_core.experiments.engine.datasets import Dataset, setting_aside, toy_dataset
from ppu_core.experiments.engine.grids import Grid, data_grid, toy_grid
from ppu_core.experiments.engine.landscapes import (
    Landscape,
    accuracy,
    draft_of,
    landscape,
    landscape_work,
)
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.studies.explore.edits import EDITS, edited
from ppu_core.experiments.studies.explore.inspection import inspect
from ppu_core.experiments.studies.explore.recipes import recipe
from ppu_core.experiments.studies.explore.trust_maps import TOLERATED_RISK, trust_map
from ppu_core.figures.common.maps import as_draft, probability_map, trust_figure, uncertainty_map
from ppu_core.ui.ahead import prepare_next_step
from ppu_core.ui.downloads import download, picture_download
from ppu_core.ui.editing import edit_report, is_editing, toolbar, two_columns
from ppu_core.ui.inspector import inspector
from ppu_core.ui.link import Link
from ppu_core.ui.map_pair import map_pair
from ppu_core.ui.pointing import POINT, point_entry
from ppu_core.ui.running import SHARED_CACHE, one_place, progress_bar
from ppu_core.ui.sidebar import Sidebar
from ppu_core.ui.uploads import private_cache, table_uploader

DEFAULTS: dict[str, Any] = {}
BOUNDARIES = Flag("boundaries", "Members' own boundaries", False)
TRUST = Flag(
    "trust", "Trust map", False, help="Mark each place safe, noisy, unstable or unfamiliar."
)


def draw(link: Link) -> None:
    sidebar = Sidebar(link)
    own = _own_table(link, sidebar)
    edits = link.value(EDITS)
    sidebar.model(own.n_classes if own else sidebar.problem(), fresh=not (own or edits))
    sidebar.view()
    with sidebar.front:
        boundaries, trust = link.control(BOUNDARIES), link.control(TRUST)
        tolerated = link.control(TOLERATED_RISK) if trust else link.control("percentile")
    point, settings = link.value(POINT), link.settings
    original = own or toy_dataset(settings)
    grid = data_grid(own, settings) if own else toy_grid(settings)
    top = st.container(horizontal=True, vertical_alignment="center")
    line, tools = (
        top.container(),
        top.container(horizontal=True, width="content", vertical_alignment="center"),
    )
    with tools:
        on_click = toolbar(link, original, grid)
    link.publish()

    cache, data = private_cache() if own else SHARED_CACHE, edited(original, edits)
    pipeline = Pipeline(
        settings, setting_aside(data, settings["seed"]) if settings["percentile"] else data, cache
    )
    check_budget([landscape_work(pipeline, grid)])

    def pictures(own: Pipeline, on: Grid, progress: Progress) -> tuple[Landscape, list[go.Figure]]:
        shown = landscape(own, on, progress)
        if trust:
            right = trust_figure(
                shown, trust_map(own, on.points, tolerated, portion(progress, 1, 1)), point
            )
        else:
            right = uncertainty_map(shown, point)
        return shown, [probability_map(shown, point, boundaries), right]

    place = one_place()
    with progress_bar() as progress:
        if draft := draft_of(pipeline, grid):
            _, maps = pictures(*draft, portion(progress, 0, 0.1))
            with place():
                map_pair(draft[0], [as_draft(one) for one in maps], boundaries, None, trust)
        shown, maps = pictures(pipeline, grid, portion(progress, 0.1 * bool(draft), 1))
    with place():
        map_pair(pipeline, maps, boundaries, on_click, trust)
    line.markdown(_accuracy_line(pipeline))
    with tools.popover("Download", icon=":material/download:", type="tertiary"):
        picture_download(maps, "landscape", f"{settings.classifier.label}: {shown.method_title}")
        _data_downloads(shown, pipeline.sampling)
    if is_editing(link):
        before = Pipeline(settings | {"sampling": pipeline.sampling}, original, cache)
        st.info(edit_report(before, pipeline, edits))
    elif point:
        inspector(inspect(pipeline, shown, point), shown)
    else:
        st.info("Click either map to inspect a point.", icon=":material/ads_click:")
    point_entry(on_click)
    if not (own or edits):
        prepare_next_step(settings)


def _own_table(link: Link, sidebar: Sidebar) -> Dataset | None:
    if link.embedded:
        return None
    with st.sidebar.expander("Use your own table"):
        table = table_uploader("Two numeric columns and a class", "explore:table")()
    # Edits and the inspected point belong to the data that they were made on.
    with sidebar.front:
        own = two_columns(table) if table else None
    source = own and (table and table.key, own.axis_names)
    if st.session_state.setdefault("explore:source", source) != source:
        st.session_state["explore:source"] = source
        link.keep(EDITS, ()), link.keep(POINT, None)
    return own


def _accuracy_line(pipeline: Pipeline) -> str:
    label, data = pipeline.settings.classifier.label, pipeline.data
    if found := accuracy(pipeline):
        best = f"best possible **{found.best:.1%}**"
        return f"{label}: held-out accuracy **{found.reached:.1%}**, {best}"
    aside = "" if data.reference is None else f", with {len(data.reference):,} more kept aside"
    return f"{label} on {len(data.y):,} points{aside}"


def _data_downloads(shown: Landscape, sampling: str) -> None:
    download("Grid (CSV)", lambda: shown.table().to_csv(index=False), "grid.csv")
    download("Code (Python)", lambda: recipe(shown, sampling), "landscape.py")


if __name__ == "__main__":
    draw(Link("explore", DEFAULTS))
