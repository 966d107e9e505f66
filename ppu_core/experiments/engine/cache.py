"""A memory-bounded store of finished stages, safe to share between threads."""

import math
import pickle
import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cached_property
from types import FunctionType, SimpleNamespace
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache

from ppu_core.base.progress import Progress, Waiting, silent
from ppu_core.base.registry import Parcel, revision

Result = TypeVar("Result")

_SHARING = Waiting("Waiting for the same work, already under way")
_SCRATCH_SHARE = 0.1
_POLL_SECONDS = 0.05
_ENTRY_OVERHEAD_BYTES = 2000
_UNMEASURED_BYTES = 2**24


class StageCache:
    """Keeps the most recently used results. Callers who want the same one share its computation.

    Streamlit's caches will not do: their functions cannot report progress or be abandoned.
    Keys hold names, so a result is found only for as long as the plug-ins stay the same.
    """

    def __init__(self, megabytes: int = 400, behind: "StageCache | None" = None) -> None:
        self._behind = behind  # Its results are read, but never added to.
        self._done: LRUCache[Hashable, tuple[Any, int]] = LRUCache(
            megabytes * 2**20, getsizeof=lambda entry: entry[1]
        )
        self._running: dict[Hashable, threading.Event] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[int]]:
        """A worker in another process starts with an empty one."""
        return StageCache, (int(self._done.maxsize) // 2**20,)

    @cached_property
    def scratch(self) -> "StageCache":
        """A small cache beside this one, for passing work that should not push its results out."""
        return StageCache(math.ceil(_SCRATCH_SHARE * self._done.maxsize / 2**20), behind=self)

    def peek(self, key: Hashable) -> Any:
        """The stored result, or None."""
        with self._lock:
            return self._done.get((revision(), key), (None,))[0]

    def get(
        self, key: Hashable, compute: Callable[[], Result], progress: Progress = silent
    ) -> Result:
        """The stored result, or a new one. If one caller gives up, a waiting one takes over."""
        if self._behind and (found := self._behind.peek(key)) is not None:
            return found
        key = revision(), key
        while True:
            with self._lock:
                if key in self._done:
                    return self._done[key][0]
                running = self._running.get(key)
                if running is None:
                    finished = self._running[key] = threading.Event()
                    break
            while not running.wait(_POLL_SECONDS):
                progress(0, _SHARING)
        try:
            result = compute()
            size = _bytes_held(result)
            with self._lock, suppress(ValueError):  # Larger than the whole cache.
                self._done[key] = result, size
            return result
        finally:
            with self._lock:
                del self._running[key]
            finished.set()


class _WithoutCode(pickle.Pickler):
    """Code takes no room of its own, and a plug-in's cannot be pickled by name."""

    def reducer_override(self, value: Any) -> Any:
        is_code = isinstance(value, FunctionType | type | Parcel) and value is not str
        return (str, ()) if is_code else NotImplemented


def _bytes_held(result: Any) -> int:
    if isinstance(result, np.ndarray):
        return result.nbytes + _ENTRY_OVERHEAD_BYTES
    sizes = [_ENTRY_OVERHEAD_BYTES]

    def count(data: Any) -> None:
        sizes.append(memoryview(data).nbytes)

    try:
        _WithoutCode(SimpleNamespace(write=count), protocol=5, buffer_callback=count).dump(result)
    except Exception:  # A plug-in's model may hold anything, such as a lock.
        return sum(sizes) + _UNMEASURED_BYTES
    return sum(sizes)
