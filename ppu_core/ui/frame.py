"""What surrounds every page."""

import gc
import threading
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from typing import Any

import streamlit as st
from starlette.formparsers import MultiPartParser

from ppu_core.base.errors import InputError
from ppu_core.base.paths import ASSETS
from ppu_core.base.progress import silent
from ppu_core.tables.limits import MAX_BYTES
from ppu_core.ui.idle import ServerBusy, while_idle
from ppu_core.ui.leaving import freeing_after_visitors
from ppu_core.ui.live.views import take_gestures
from ppu_core.ui.opening import opening_when_ready
from ppu_core.ui.text import plain
from ppu_core.ui.turns import running_a_page


def run_page(page: Any) -> None:
    logo = str(ASSETS / "logo.svg")
    st.set_page_config(page_title=f"{page.title} · PPU Explorer", page_icon=logo, layout="wide")
    st.logo(logo)
    st.html(ASSETS / "style.css")
    st.html(ASSETS / "live" / "maps.css")
    with running_a_page():
        take_gestures()
        try:
            page.run()
        except InputError as error:
            st.error(plain(error))


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    """What the server does before its first visitor, and beside the pages."""
    MultiPartParser.spool_max_size = 2 * MAX_BYTES  # Or uploads would pass through the disk.
    _warm_up()
    with freeing_after_visitors(), opening_when_ready():
        yield


def _warm_up() -> None:
    """Import torch and draw the opening picture before the first visitor has to wait for it."""
    # On a thread that ends: OpenMP slows down for everyone while an idle team of threads exists.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(_draw_opening_picture).result()
    gc.freeze()  # What is loaded by now is here to stay, so collections need not walk it.
    threading.Thread(target=_prepare_score_page).start()


def _draw_opening_picture() -> None:
    from ppu_core.experiments.engine.settings import Settings
    from ppu_core.experiments.studies.explore.maps import ExploreRequest, run_details
    from ppu_core.ui.pages.explore import MAPS
    from ppu_core.ui.running import SHARED_CACHE

    run_details(MAPS.exact(ExploreRequest(Settings()), SHARED_CACHE, silent), SHARED_CACHE)


def _prepare_score_page() -> None:
    """Its example is the slowest opening picture."""
    from ppu_core.ui.score.fitting import fit_sample

    with suppress(ServerBusy):
        while_idle(fit_sample)
