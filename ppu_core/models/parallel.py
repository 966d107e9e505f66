"""Members side by side, through joblib."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from joblib import Parallel, delayed

from ppu_core.base.progress import Progress, silent

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_members(
    work: Callable[[Item], Result], items: Sequence[Item], progress: Progress = silent
) -> list[Result]:
    """`work` on each item, in order. Threads by default; `joblib.parallel_config` overrides."""
    if len(items) == 1:
        return [work(items[0])]
    results: list[Result] = []
    parallel = Parallel(n_jobs=-1, prefer="threads", return_as="generator")
    running = parallel(delayed(work)(item) for item in items)
    for result in running:
        results.append(result)
        try:
            progress(len(results) / len(items), "Training the members")
        except BaseException as stop:
            running.throw(stop)  # Cancels the rest at once, and raises it again.
    return results
