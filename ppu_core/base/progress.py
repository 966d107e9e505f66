"""Progress callbacks. A callback may raise, which is how outdated work is stopped."""

from collections.abc import Callable, Iterator

Progress = Callable[[float, str], None]
"""Takes the share of the work that is done, from 0 to 1, and what is being done."""


class Waiting(str):
    """The text of a task during which this thread only waits, and so needs no processor.

    A callback that just shows the text can treat it as any other string.
    """


def silent(share: float, task: str) -> None:
    """Report nothing."""


def portion(progress: Progress, start: float, stop: float) -> Progress:
    """A callback for a step that spans `start` to `stop` of the whole job."""
    return lambda share, task: progress(start + share * (stop - start), task)


def nth_of(progress: Progress, index: int, count: int) -> Progress:
    """A callback for one of `count` equal steps."""
    return portion(progress, index / count, (index + 1) / count)


def chunks(total: int, size: int, progress: Progress = silent, task: str = "") -> Iterator[slice]:
    """Slices that cover `range(total)`, reporting progress before each."""
    size = max(size, 1)
    for start in range(0, total, size):
        progress(start / total, task)
        yield slice(start, min(start + size, total))
