"""Members side by side, through joblib."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from joblib import Parallel, delayed

from ppu_core.base.progress import Progress, silent

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORTH_A_THREAD_SECONDS = 0.0015


def map_members(
    work: Callable[[Item], Result], items: Sequence[Item], progress: Progress = silent
) -> list[Result]:
    """`work` on each item, in order: on threads, unless `joblib.parallel_config` says otherwise.

    Brief work is mostly Python, for which threads only fight over the interpreter.
    """
    start = time.thread_time()
    results = [work(items[0])]
    if len(items) == 1:
        return results
    n_jobs = -1 if time.thread_time() - start > _WORTH_A_THREAD_SECONDS else None
    parallel = Parallel(n_jobs=n_jobs, prefer="threads", return_as="generator")
    running = parallel(delayed(work)(item) for item in items[1:])
    for result in running:
        results.append(result)
        try:
            progress(len(results) / len(items), "Training the members")
        except BaseException as stop:
            running.throw(stop)  # Cancels the rest at once, and raises it again.
    return results
