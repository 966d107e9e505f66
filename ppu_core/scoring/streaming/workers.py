"""Chunks side by side, through joblib, with few of them in memory at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs, parallel_config
from joblib.parallel import get_active_backend

from ppu_core.models.parallel import single_threaded_openmp

Item = TypeVar("Item")
Result = TypeVar("Result")

_CHUNKS_PER_WORKER = 2
_MAX_THREADS = 4  # Each holds chunks in memory, and the one that reads cannot feed many more.
_LARGE_BYTES = 2**20


@dataclass(frozen=True, eq=False)
class _Shared:
    """Holds the work and its model. joblib sends a large argument to Dask once, not per task."""

    work: Callable[[Any], Any]

    def __sizeof__(self) -> int:
        return _LARGE_BYTES


def _run(shared: _Shared, item: Any) -> Any:
    # The chunks fill the workers already. Dask would send each member out as a task of its own.
    with parallel_config(backend="sequential"), single_threaded_openmp():
        return shared.work(item)


def map_chunks(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`work` on each item, in order: on threads, unless `joblib.parallel_config` says otherwise.

    joblib would run ahead of a slow consumer without limit, so it gets the items in waves. The
    next wave is read while one runs.
    """
    # Asked apart, since with a preference joblib reports one job where none was chosen.
    backend, n_jobs = get_active_backend(prefer="threads")[0], get_active_backend()[1]
    if n_jobs is None:
        is_local = getattr(backend, "supports_sharedmem", False)
        n_jobs = min(effective_n_jobs(-1), _MAX_THREADS) if is_local else -1
    size, items = _CHUNKS_PER_WORKER * effective_n_jobs(n_jobs), iter(items)
    wave, shared = list(islice(items, size)), _Shared(work)
    if len(wave) == 1:  # A lone chunk leaves the cores to its members, and is not worth sending.
        with parallel_config(backend="threading"):
            lone = work(wave[0])
        yield lone
        return
    with Parallel(
        n_jobs, prefer="threads", return_as="generator", pre_dispatch="all", batch_size=1
    ) as parallel:
        while wave:
            running = parallel(delayed(_run)(shared, item) for item in wave)
            try:
                wave = list(islice(items, size))
                for result in running:  # noqa: UP028 - `yield from` would close it with a warning.
                    yield result
            except BaseException as stop:
                running.throw(stop)  # Cancels the rest at once, and raises it again.
