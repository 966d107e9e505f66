"""Members side by side, through joblib."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ContextDecorator
from functools import cache, cached_property, partial
from typing import Any, TypeVar

from joblib import Parallel, delayed
from joblib.parallel import get_active_backend
from sklearn import config_context, get_config
from threadpoolctl import ThreadpoolController

from ppu_core.base.progress import Progress, silent

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORTH_A_THREAD_SECONDS = 0.0015


def hand_back(blas: ThreadpoolController) -> None:
    """Let other threads set the limits that this one has just set.

    From 3.8, threadpoolctl ignores them for as long as this thread lives, which a pool's does.
    """
    for library in blas.lib_controllers:
        getattr(library, "clear_controlling_thread", lambda: None)()


class _SingleThreadedBlas(ContextDecorator):
    """BLAS's own threads spin while idle, which takes a core from the members.

    The limit is process-wide, so it is lifted only when the last of its users leaves.
    """

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0

    @cached_property
    def _blas(self) -> Any:
        return ThreadpoolController().select(user_api="blas")

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit = self._blas.limit(limits=1)
                hand_back(self._blas)
            self._users += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()
                hand_back(self._blas)


single_threaded_blas = _SingleThreadedBlas()


def single_threaded_openmp() -> AbstractContextManager[Any]:
    """For this thread. OpenMP's threads spin while they wait, which takes a core from others."""
    import torch

    torch.get_num_threads()  # torch sets this thread's count at first use, which would undo ours.
    return _openmp().limit(limits=1)


@cache
def _openmp() -> Any:
    return ThreadpoolController().select(user_api="openmp")


@single_threaded_blas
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
    worth_it = time.thread_time() - start > _WORTH_A_THREAD_SECONDS
    n_jobs = (get_active_backend()[1] or -1) if worth_it else None
    parallel = Parallel(n_jobs=n_jobs, prefer="threads", return_as="generator")
    configured = partial(_with_config, get_config(), work)
    running = parallel(delayed(configured)(item) for item in items[1:])
    for result in running:
        results.append(result)
        try:
            progress(len(results) / len(items), "Training the members")
        except BaseException as stop:
            running.throw(stop)  # Cancels the rest at once, and raises it again.
    return results


def _with_config(config: dict[str, Any], work: Callable[[Item], Result], item: Item) -> Result:
    """scikit-learn's own `Parallel` also swaps the warning filters, which threads share."""
    with config_context(**config):
        return work(item)
