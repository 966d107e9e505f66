"""Visitors take turns at computing. All at once would be slower for each, and need more memory."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice

from joblib import cpu_count

_AT_ONCE = max(2, cpu_count() // 2)
_TURN_SECONDS = 1.0
_OVERDUE_SECONDS = 2.0
_POLL_SECONDS = 0.1

_line: deque["Turn"] = deque()
_line_moved = threading.Condition()


_pages_running: set[object] = set()


def anyone_waiting() -> bool:
    """Whether any visitor is waiting for a page."""
    return bool(_pages_running)


@contextmanager
def running_a_page() -> Iterator[None]:
    _pages_running.add(run := object())
    try:
        yield
    finally:
        _pages_running.remove(run)


class Turn:
    """One run's place in the line, whose first few may compute."""

    def __init__(self) -> None:
        self._until: float | None = None

    def take(self, while_waiting: Callable[[], None]) -> None:
        """Return when this run may compute. After a full turn, it goes to the back of the line."""
        if self._until is not None and time.monotonic() < self._until:
            return
        self.leave()
        with _line_moved:
            _line.append(self)
        while not self._is_near_the_front():
            while_waiting()
        self._until = time.monotonic() + _TURN_SECONDS

    def leave(self) -> None:
        self._until = None
        with _line_moved:
            if self in _line:
                _line.remove(self)
                _line_moved.notify_all()

    def _is_near_the_front(self) -> bool:
        with _line_moved:
            return _line_moved.wait_for(lambda: self._count_ahead() < _AT_ONCE, _POLL_SECONDS)

    def _count_ahead(self) -> int:
        """A run long past its turn does not count: it may be waiting for this one's result."""
        ends = (other._until for other in islice(_line, _line.index(self)))
        return sum(end is None or time.monotonic() < end + _OVERDUE_SECONDS for end in ends)
