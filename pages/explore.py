"""The probability landscape of a toy problem, beside its uncertainty."""

import streamlit as st

from ppu_core.base.declarations import Flag
from ppu_core.experiments.budget import check_budget
from ppu_core.experiments.datasets import toy_dataset
from ppu_core.experiments.grids import toy_grid
from ppu_core.experiments.inspection import inspect
from ppu_core.experiments.landscapes import accuracy, landscape, landscape_work
from ppu_core.experiments.learner import Learner
from ppu_core.experiments.recipes import recipe
from ppu_core.figures.maps import probability_map, score_map
from ppu_core.ui.charts import POINT, picture_download
from ppu_core.ui.inspector import inspector
from ppu_core.ui.link import Link
from ppu_core.ui.map_pair import map_pair
from ppu_core.ui.running import SHARED_CACHE, progress_bar
from ppu_core.ui.sidebar import Sidebar

link = Link("explore")
sidebar = Sidebar(link)
sidebar.model(n_classes=sidebar.problem())
sidebar.view()
with sidebar.front:
    boundaries = link.control(Flag("boundaries", "Members' own boundaries", False))
point = link.value(POINT)
link.publish()

settings = link.settings
learner, grid = Learner(settings, toy_dataset(settings), SHARED_CACHE), toy_grid(settings)
check_budget([landscape_work(learner, grid)])
with progress_bar() as progress:
    shown = landscape(learner, grid, progress)
    held_out = accuracy(learner)
    seen = point and inspect(learner, shown, point)
maps = probability_map(shown, point, boundaries), score_map(shown, point)

with st.container(horizontal=True, vertical_alignment="center"):
    if held_out:
        st.markdown(
            f"{settings.classifier.label}: held-out accuracy **{held_out.reached:.1%}**, "
            f"best possible **{held_out.best:.1%}**",
            width="stretch",
        )
    with st.popover("Download", icon=":material/download:", type="tertiary"):
        picture_download(maps, "landscape")
        st.download_button(
            "Grid (CSV)", lambda: shown.table().to_csv(index=False), "grid.csv", on_click="ignore"
        )
        st.download_button(
            "Code (Python)", lambda: recipe(shown), "landscape.py", on_click="ignore"
        )
map_pair(learner, maps, boundaries, on_click=lambda clicked: link.keep(POINT, clicked))
if seen:
    inspector(seen, shown)
else:
    st.info("Click either map to inspect a point.", icon=":material/ads_click:")
