"""What commands show on the terminal, and how they end when they are told to."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ppu_core.base.progress import Progress
from ppu_core.base.wording import share_text

if TYPE_CHECKING:
    import pandas as pd


def printable(text: str) -> str:
    """A table's text must not reach the terminal as control codes."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def say(*lines: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    for line in lines:
        print(printable(line).encode(encoding, "backslashreplace").decode(encoding))


def table_lines(table: "pd.DataFrame") -> list[str]:
    """A table whose fractions are shares."""
    return table.to_string(index=False, float_format=share_text, na_rep="-").splitlines()


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    from tqdm import tqdm

    layout = "{percentage:3.0f}% {bar:20} {elapsed} {desc}"
    pause = 0.2 if sys.stderr.isatty() else 5
    with tqdm(
        total=1, bar_format=layout, delay=1, mininterval=pause, miniters=0, leave=False
    ) as bar:

        def report(share: float, task: str) -> None:
            bar.set_description_str(task, refresh=False)
            bar.update(max(0, min(share, 1) - bar.n))

        yield report


@contextmanager
def exiting_on_sigterm() -> Iterator[None]:
    """The signal becomes an exception, so that a file that is half written is removed."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
