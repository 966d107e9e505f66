"""An idle server works out what a visitor is likely to ask for next."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import streamlit as st

from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress
from ppu_core.experiments.engine.landscapes import landscape_work
from ppu_core.experiments.engine.settings import Settings
from ppu_core.experiments.studies.explore.maps import (
    ExploreMaps,
    ExploreRequest,
    run_details,
    run_maps,
)
from ppu_core.ui.running import SHARED_CACHE
from ppu_core.ui.turns import anyone_computing

_PAINTING_SECONDS = 0.35  # The browser may be on the same machine, and comes first.
_MAX_SECONDS = 2.0

_one_at_a_time = threading.Lock()


class _VisitorWaiting(Exception):
    """Work that someone asked for comes before a guess."""


def when_idle(work: Callable[[Progress], object], after_seconds: float) -> None:
    """Start `work` in the background. It is dropped as soon as any visitor has to compute."""

    def attempt() -> None:
        if _one_at_a_time.acquire(blocking=False):
            try:
                with suppress(_VisitorWaiting, InputError):
                    _give_way(0, "")
                    work(_give_way)
            finally:
                _one_at_a_time.release()

    threading.Timer(after_seconds, attempt).start()


def prepare_next_step(settings: Settings) -> None:
    """Call once a toy problem's landscape is drawn, in case a slider is being stepped along."""
    before, st.session_state["ahead"] = st.session_state.get("ahead", settings), settings
    if following := settings.step_on_from(before):
        when_idle(partial(_prepare_if_quick, following), _PAINTING_SECONDS)


def prepare_explore_page(request: ExploreRequest, progress: Progress) -> ExploreMaps:
    """Put all that the Explore page needs for a request into the shared cache."""
    maps = run_maps(request, SHARED_CACHE, progress)
    run_details(maps, SHARED_CACHE, progress)
    return maps


def _prepare_if_quick(settings: Settings, progress: Progress) -> None:
    request = ExploreRequest(settings)
    work = landscape_work(request.pipeline(SHARED_CACHE), request.grid)
    if work.seconds().total <= _MAX_SECONDS:
        prepare_explore_page(request, progress)


def _give_way(share: float, task: str) -> None:
    if anyone_computing():
        raise _VisitorWaiting
