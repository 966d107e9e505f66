"""A model that chooses its own labels, round by round, against labels chosen at random."""

import streamlit as st

from ppu_core.experiments.studies.course.active_learning import (
    DATA,
    STRATEGY,
    LoopRequest,
    run_loop,
)
from ppu_core.experiments.studies.scoreboard.data import load_source
from ppu_core.figures.active_learning import loop_scenes
from ppu_core.measures.methods import METHODS
from ppu_core.ui.controls.base import Controls
from ppu_core.ui.controls.sidebar import Sidebar
from ppu_core.ui.live.maps import still_maps
from ppu_core.ui.pages.page import Page
from ppu_core.ui.running import SHARED_CACHE, progress_bar
from ppu_core.ui.text import heading, reading_note


def read_request(controls: Controls) -> LoopRequest:
    sidebar = Sidebar(controls, hidden={"method"})
    with sidebar.front:
        strategy, data = controls.control(STRATEGY), controls.control(DATA)
    n_classes = load_source(data).n_classes
    sidebar.model(n_classes, fresh=False)
    if strategy in METHODS and METHODS[strategy].is_plugin:
        sidebar.parameters(METHODS[strategy], n_classes)
    controls.publish()
    return LoopRequest(controls.settings, data, strategy)


def _picture(controls: Controls) -> None:
    request, place = read_request(controls), st.container()
    with progress_bar() as progress:
        scenes = loop_scenes(run_loop(request, SHARED_CACHE, progress))
    with place:
        still_maps(controls, "active learning", scenes, concludes=True)
    reading_note(
        "**Play** goes through the rounds. In each, the model trains on the coloured points and "
        "asks for the labels of any black ones. Accuracy is on held-out rows, and a band "
        "is one standard error to each side."
    )


def _full(controls: Controls) -> None:
    heading("Active learning", "does a model learn faster if it chooses its own labels?")
    _picture(controls)


PAGE = Page("active_learning", _picture, _full, {"classifier": "gaussian_process"})
