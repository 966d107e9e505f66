"""What surrounds every page."""

import gc
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import Any

import streamlit as st
from starlette.formparsers import MultiPartParser

from ppu_core.base.errors import InputError
from ppu_core.base.paths import ASSETS
from ppu_core.base.progress import Progress, silent
from ppu_core.tables.limits import MAX_BYTES
from ppu_core.ui.text import plain


def run_page(page: Any) -> None:
    logo = str(ASSETS / "logo.svg")
    st.set_page_config(page_title=f"{page.title} · PPU Explorer", page_icon=logo, layout="wide")
    st.logo(logo)
    st.html(ASSETS / "style.css")
    try:
        page.run()
    except InputError as error:
        st.error(plain(error))
    st.html(ASSETS / "touch.html", unsafe_allow_javascript=True)


@asynccontextmanager
async def warm_up(app: object) -> AsyncIterator[None]:
    """Import torch and draw the opening picture before the first visitor has to wait for it."""
    MultiPartParser.spool_max_size = 2 * MAX_BYTES  # Or uploads would pass through the disk.
    # On a thread that ends: OpenMP slows down for everyone while an idle team of threads exists.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(_draw_opening_picture).result()
    gc.freeze()  # What is loaded by now is here to stay, so collections need not walk it.
    _prepare_score_page()
    yield


def _draw_opening_picture() -> None:
    from ppu_core.experiments.engine.settings import Settings
    from ppu_core.experiments.studies.explore.maps import ExploreRequest
    from ppu_core.ui.ahead import prepare_explore_page
    from ppu_core.ui.explore.map_pair import map_figures

    for figure in map_figures(prepare_explore_page(ExploreRequest(Settings()), silent)):
        figure.to_json()  # Plotly loads much of itself on first use.


def _prepare_score_page() -> None:
    """In the background: its example is the slowest opening picture."""
    from ppu_core.ui.ahead import when_idle

    def fit(progress: Progress) -> None:
        from ppu_core.ui.score.fitting import fit_sample

        fit_sample(progress)

    when_idle(fit, 0)
