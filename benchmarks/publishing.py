"""Printing a benchmark's tables as named blocks, and copying those into the manual.

python -m benchmarks.library | python -m benchmarks.publishing

A block stands between `<!-- name -->` and `<!-- /name -->`, in the output as in a page of docs/.
"""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ppu_core.base.paths import APP_ROOT

_BLOCK = re.compile(r"<!-- (\S+) -->\n.*?<!-- /\1 -->", re.DOTALL)


def markdown_table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    return "\n".join(map(_line, [header, ["---"] * len(header), *rows]))


def _line(cells: Iterable[object]) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def mean_and_range(values: Sequence[float], digits: int = 2) -> str:
    low, mean, high = (f"{f(values):.{digits}f}" for f in (np.min, np.mean, np.max))
    return f"{mean} ({low} to {high})"


@contextmanager
def block(name: str) -> Iterator[None]:
    """Name what is printed meanwhile. A run that fails leaves it open, so it is never copied."""
    print(f"\n<!-- {name} -->")
    yield
    print(f"<!-- /{name} -->", flush=True)


def print_block(name: str, text: str) -> None:
    with block(name):
        print(text)


@contextmanager
def printed_table(name: str, *header: str) -> Iterator[None]:
    """A block whose rows `print_row` adds as they are measured."""
    with block(name):
        print(markdown_table(header, []), flush=True)
        yield


def print_row(cells: Iterable[object]) -> None:
    print(_line(cells), flush=True)


def publish(output: str, folder: Path) -> None:
    """Put each block of `output` in the place of its namesake in the folder's pages."""
    pages = {path: path.read_text("utf-8") for path in folder.glob("*.md")}
    blocks = {found[1]: found[0] for found in _BLOCK.finditer(output)}
    places = [found[1] for text in pages.values() for found in _BLOCK.finditer(text)]
    if lost := [name for name in blocks if places.count(name) != 1]:
        raise LookupError(f"The manual needs exactly one block called each of {lost}.")
    for path, text in pages.items():
        path.write_text(_BLOCK.sub(lambda old: blocks.get(old[1], old[0]), text), "utf-8")


if __name__ == "__main__":
    measured = sys.stdin.read()
    print(measured)
    publish(measured, APP_ROOT / "docs")
