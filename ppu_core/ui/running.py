"""Running an experiment from a page: the shared cache, progress, and giving up when outdated."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ppu_core.base.progress import Progress, Waiting
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.requests import Preview
from ppu_core.ui.text import plain
from ppu_core.ui.turns import Turn

Result = TypeVar("Result")

SHARED_CACHE = StageCache()
"""For results that follow from a link alone. Nothing uploaded goes in here."""

_QUIET_SECONDS = 0.7
_FIRST_PICTURE_SECONDS = 0.35
_REDRAW_SECONDS = 0.2


@contextmanager
def progress_bar(key: str = "ppu-progress") -> Iterator[Progress]:
    """A callback that floats a bar over the page once work is slow, and stops outdated work.

    A second bar on one page needs its own `key`, which starts like the default.
    """
    with st.container(key=key):
        slot = st.empty()
    turn, next_draw = Turn(), time.monotonic() + _QUIET_SECONDS

    def show(share: float, task: str) -> None:
        nonlocal next_draw
        # Reading the session is where Streamlit raises to end a run that a newer one replaced.
        st.session_state.get("ppu-progress")
        if time.monotonic() >= next_draw:
            slot.progress(min(max(share, 0.0), 1.0), plain(task))
            next_draw = time.monotonic() + _REDRAW_SECONDS

    def report(share: float, task: str) -> None:
        show(share, task)
        if isinstance(task, Waiting):
            turn.leave()
        else:
            turn.take(lambda: show(share, "Waiting for other visitors"))

    try:
        yield report
    finally:
        turn.leave()
    slot.empty()


def _one_place() -> Callable[[], DeltaGenerator]:
    """Each call gives a container that replaces the last. The old picture stays until the first."""
    area = st.container()
    slot = cache(area.empty)
    return lambda: slot().container(gap="xsmall")


def as_they_finish(
    run: Callable[[Preview[Result]], Result], draw: Callable[[Result], object]
) -> Result:
    """Run a study and draw its result. Whenever the wait grows noticeable, draw a preview."""
    place, next_draw = _one_place(), time.monotonic() + _FIRST_PICTURE_SECONDS

    def preview(unfinished: Result) -> None:
        nonlocal next_draw
        if time.monotonic() >= next_draw:
            with place():
                draw(unfinished)
            next_draw = time.monotonic() + _QUIET_SECONDS

    result = run(preview)
    with place():
        draw(result)
    return result
