"""Freeing what a visitor has left behind.

After `disconnectedSessionTTL`, Streamlit only hides a session, and drops it when another visitor
leaves. Even then, reference cycles keep its tables until a full garbage collection, and the
allocators keep the freed pages.
"""

import asyncio
import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import pyarrow as pa
import streamlit as st
from streamlit import runtime
from streamlit.runtime.app_session import AppSession

from ppu_core.ui.turns import anyone_waiting

_MIN_LOOK_SECONDS, _MAX_LOOK_SECONDS = 0.1, 10
_SWEEPS = 2  # Streamlit deletes a download only when it finds it unused for the second time.

_sweeps_due = 0


def sweep_soon() -> None:
    """Call it after letting go of something large."""
    global _sweeps_due
    _sweeps_due = _SWEEPS


@contextmanager
def freeing_after_visitors() -> Iterator[None]:
    """Enter it on the server's event loop, which is the only safe place to touch its sessions."""
    task = asyncio.create_task(_watch())
    try:
        yield
    finally:
        task.cancel()


async def _watch() -> None:
    global _sweeps_due
    often_enough = st.get_option("server.disconnectedSessionTTL") / 4  # To see every session.
    known: set[AppSession] = set()
    while True:
        await asyncio.sleep(min(max(often_enough, _MIN_LOOK_SECONDS), _MAX_LOOK_SECONDS))
        known = _empty_expired(known)
        if _sweeps_due:
            if not anyone_waiting():  # A run that is still ending may hold the tables.
                _sweeps_due -= 1
            await asyncio.to_thread(_sweep)


def _empty_expired(known: set[AppSession]) -> set[AppSession]:
    """Gives the sessions that are connected, or that a visitor can still come back to."""
    alive = {info.session for info in runtime.get_instance()._session_mgr.list_sessions()}
    for session in known - alive:
        session.shutdown()
        # Streamlit still refers to the session, and `clear` would keep the widgets' callbacks.
        type(session.session_state).__init__(session.session_state)
        session.flush_browser_queue()
        sweep_soon()
    return alive


def _sweep() -> None:
    runtime.get_instance().media_file_mgr.remove_orphaned_files()
    gc.collect()
    pa.allocate_buffer(1)  # Arrow's allocator ignores a thread that has never used it.
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux":
        with suppress(AttributeError):  # Only glibc has it.
            ctypes.CDLL(None).malloc_trim(0)
