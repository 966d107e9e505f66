"""Work that nobody is waiting for. It runs only while no page does, and one piece at a time."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits

from ppu_core.base.progress import Progress
from ppu_core.ui.turns import anyone_waiting

Result = TypeVar("Result")


def _use_one_core() -> None:
    """OpenMP's threads spin while they wait, which takes a core from the browser or a page."""
    import torch

    torch.get_num_threads()  # torch sets this thread's count at first use, which would undo ours.
    threadpool_limits(1, user_api="openmp")


_one_at_a_time = threading.Lock()
_worker = ThreadPoolExecutor(1, initializer=_use_one_core)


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
        return _worker.submit(work, _give_way).result()
    finally:
        _one_at_a_time.release()


def _give_way(share: float, task: str) -> None:
    if anyone_waiting():
        raise ServerBusy
