"""A cache of one entry."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Result = TypeVar("Result")


class LastResult(Generic[Result]):
    """Unlike a method under `lru_cache`, it can be sent to a worker and is freed with its owner."""

    def __init__(self) -> None:
        self._entry: tuple[Hashable, Result] | None = None

    def get(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        # Read once and replaced whole, since visitors and chunks share one rule.
        entry = self._entry
        if entry is None or entry[0] != key:
            entry = self._entry = key, compute()
        return entry[1]
