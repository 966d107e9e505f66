"""The probability landscape of a toy problem, beside its uncertainty."""

import streamlit as st

from ppu_core.base.declarations import Flag
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.datasets import Dataset
from ppu_core.experiments.engine.landscapes import landscape_work
from ppu_core.experiments.studies.explore.edits import EDITS
from ppu_core.experiments.studies.explore.maps import (
    ExploreDetails,
    ExploreMaps,
    ExploreRequest,
    run_details,
    run_maps,
)
from ppu_core.experiments.studies.explore.marks import MARKS
from ppu_core.experiments.studies.explore.recipes import recipe
from ppu_core.experiments.studies.explore.trust_maps import TOLERATED_RISK
from ppu_core.figures.common.maps import explore_scene
from ppu_core.ui.controls.base import Controls
from ppu_core.ui.controls.pointing import POINT, click_prompt, point_entry
from ppu_core.ui.controls.sidebar import Sidebar
from ppu_core.ui.downloads import code_download, download, picture_download
from ppu_core.ui.explore.captions import map_captions
from ppu_core.ui.explore.editing import edit_report, is_editing, toolbar
from ppu_core.ui.explore.inspector import inspector
from ppu_core.ui.explore.uploaded_table import TABLE, ask_for_table, grid_csv, read_upload
from ppu_core.ui.live.films import Maps
from ppu_core.ui.live.maps import live_maps
from ppu_core.ui.pages.page import Page
from ppu_core.ui.running import SHARED_CACHE
from ppu_core.ui.text import plain
from ppu_core.ui.uploads import private_cache

BOUNDARIES = Flag("boundaries", "Members' own boundaries", False)
TRUST = Flag(
    "trust", "Trust map", False, help="Mark each place safe, noisy, unstable, unfamiliar or misfit."
)
MAPS = Maps(
    "landscape",
    run_maps,
    explore_scene,
    lambda request: [landscape_work(request.pipeline(SHARED_CACHE), request.grid)],
)


def read_request(
    controls: Controls, sidebar: Sidebar, table: Dataset | None = None
) -> ExploreRequest:
    """The caller publishes the controls, once the toolbar has added its values."""
    n_classes = table.n_classes if table else sidebar.problem()
    edits = controls.value(EDITS)  # After the problem, to which they belong.
    sidebar.model(n_classes, fresh=not (table or edits))
    sidebar.view()
    with sidebar.front:
        boundaries, trust = controls.control(BOUNDARIES), controls.control(TRUST)
        tolerated_risk = controls.control(TOLERATED_RISK) if trust else None
        if not trust:
            controls.control("percentile")
    with sidebar.folded:
        marks = controls.control(MARKS, placeholder="A: 0, 1; B: 2, -1")
    return ExploreRequest(
        controls.settings,
        table=table,
        edits=edits,
        editing=is_editing(controls),
        point=controls.value(POINT),
        boundaries=boundaries,
        marks=marks,
        tolerated_risk=tolerated_risk,
    )


def draw_captions(maps: ExploreMaps) -> None:
    map_captions(maps)
    if off := [mark.label for mark in maps.request.marks if not mark.lies_on(maps.request.grid)]:
        st.caption(f"Zoom out to see the points marked {plain(', '.join(off))}.")


def draw_accuracy(details: ExploreDetails) -> None:
    request = details.maps.request
    label, data = request.settings.classifier.label, request.data
    if found := details.accuracy:
        best = f"best possible **{found.best:.1%}**"
        reached = f"**{found.reached:.1%}**"
        if details.maps.context.sampling == "fresh":
            # The members' mean has seen every member's sample, so it flatters one sample.
            reached = f"**{found.per_member:.1%}** per member on {len(data.y):,} points"
        st.markdown(f"{label}: held-out accuracy {reached}, {best}")
    else:
        aside = "" if data.reference is None else f", with {len(data.reference):,} more kept aside"
        st.markdown(f"{label} on {len(data.y):,} points{aside}")
    if data.origin and data.origin.notes:
        st.caption(" ".join(data.origin.notes))


def draw_details(details: ExploreDetails) -> None:
    if details.maps.request.editing:
        st.info(edit_report(details))
    elif details.inspection:
        inspector(details.inspection, details.maps.landscape)
    else:
        click_prompt("Click either map to inspect a point.")


def draw_downloads(maps: ExploreMaps) -> None:
    shown, sampling = maps.landscape, maps.context.sampling
    title = f"{shown.settings.classifier.label}: {shown.method_title}"
    with st.popover("Download", icon=":material/download:", type="tertiary"):
        picture_download([explore_scene(maps)], "landscape", title)
        download("Grid (CSV)", lambda: grid_csv(shown), "grid.csv")
        code_download(lambda: recipe(shown, sampling), "landscape.py", MAPS.name)


def _show(controls: Controls, request: ExploreRequest, cache: StageCache) -> None:
    top = st.container(horizontal=True, vertical_alignment="center")
    accuracy_area = top.container(gap=None)
    tools = top.container(horizontal=True, width="content", vertical_alignment="center")
    with tools:
        pointer = toolbar(controls, request.unedited, request.grid)
    controls.publish()

    maps = live_maps(controls, MAPS, request, pointer, cache)
    draw_captions(maps)
    details = run_details(maps, cache)
    with accuracy_area:
        draw_accuracy(details)
    with tools:
        draw_downloads(maps)
    draw_details(details)
    point_entry(pointer.on_point)


def _picture(controls: Controls) -> None:
    _show(controls, read_request(controls, Sidebar(controls)), SHARED_CACHE)


def _full(controls: Controls) -> None:
    sidebar = Sidebar(controls)
    table = read_upload(controls, sidebar)
    if table is None and controls.peek(TABLE):
        sidebar.view()
        ask_for_table(controls)
        return
    cache = private_cache() if table else SHARED_CACHE
    _show(controls, read_request(controls, sidebar, table), cache)


PAGE = Page("explore", _picture, _full)
