"""Time and memory, shared by the benchmarks."""

import statistics
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import psutil

Result = TypeVar("Result")


def timed(work: Callable[[], Result], repeats: int = 1) -> tuple[float, Result]:
    """The median seconds of `repeats` runs, and the last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def traced(pid: int, work: Callable[[], object]) -> tuple[float, float]:
    """The seconds that `work` takes, and the process's peak GB meanwhile."""
    process, done, sizes = psutil.Process(pid), threading.Event(), [0]

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            while not done.wait(0.02):
                sizes.append(process.memory_info().rss)

    threading.Thread(target=watch).start()
    try:
        return timed(work)[0], max(sizes) / 1e9
    finally:
        done.set()
