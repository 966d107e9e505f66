"""Running an experiment from a page: the shared cache, progress, and giving up when outdated."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ppu_core.base.progress import Progress
from ppu_core.experiments.engine.cache import SHARING, StageCache
from ppu_core.ui.text import plain
from ppu_core.ui.turns import Turn

Result = TypeVar("Result")

SHARED_CACHE = StageCache()
"""For results that follow from a link alone. Nothing uploaded goes in here."""

_QUIET_SECONDS = 0.7
_FIRST_PICTURE_SECONDS = 0.35
_REDRAW_SECONDS = 0.2


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A callback that floats a bar over the page once work is slow, and stops outdated work."""
    with st.container(key="ppu-progress"):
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
        if task == SHARING:
            turn.leave()
        else:
            turn.take(lambda: show(share, "Waiting for other visitors"))

    try:
        yield report
    finally:
        turn.leave()
    slot.empty()


def one_place() -> Callable[[], DeltaGenerator]:
    """Each call gives a container that replaces the last. The old picture stays until the first."""
    area = st.container()
    slot = cache(area.empty)
    return lambda: slot().container(gap="xsmall")


def as_they_finish(results: Iterable[Result], draw: Callable[[list[Result]], None]) -> list[Result]:
    """Collect results, drawing those so far whenever the wait grows noticeable."""
    place = one_place()
    done: list[Result] = []
    drawn, next_draw = 0, time.monotonic() + _FIRST_PICTURE_SECONDS
    for result in results:
        done.append(result)
        if time.monotonic() >= next_draw:
            with place():
                draw(done)
            drawn, next_draw = len(done), time.monotonic() + _QUIET_SECONDS
    if drawn < len(done):
        with place():
            draw(done)
    return done
