"""Work that nobody is waiting for. It runs only while no page does, and one piece at a time."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from ppu_core.base.progress import Progress
from ppu_core.models.parallel import single_threaded_openmp
from ppu_core.ui.turns import anyone_waiting

Result = TypeVar("Result")


_one_at_a_time = threading.Lock()


class ServerBusy(Exception):
    """Other work came first."""


def is_idle() -> bool:
    return not (anyone_waiting() or _one_at_a_time.locked())


def while_idle(work: Callable[[Progress], Result]) -> Result:
    """Do the work, or raise `ServerBusy`: now, or as soon as a visitor waits for a page."""
    _give_way(0, "")
    if not _one_at_a_time.acquire(blocking=False):
        raise ServerBusy
    try:
        # On a thread that ends, since threadpoolctl lets only one living thread limit OpenBLAS.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(_on_one_core, work).result()
    finally:
        _one_at_a_time.release()


def _on_one_core(work: Callable[[Progress], Result]) -> Result:
    with single_threaded_openmp():
        return work(_give_way)


def _give_way(share: float, task: str) -> None:
    if anyone_waiting():
        raise ServerBusy
