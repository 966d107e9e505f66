"""Text that looks like numbers and is not: long identifiers, section numbers and ticked options."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from ppu_core.tables.cells import matches

SECTION = r"^\s*\d+(\.(\d|[1-3]\d))*\s*$"
MAX_EXACT_DIGITS = 15

_OPTIONS = r"^[1-9]\d?(, ?[1-9]\d?)*$"
_COMMON_FRACTIONS = {5, 25, 75}
_MAX_COMBINATIONS = 5000
_MIN_ROWS_EACH = 2
_MAX_OPTIONS = 20
_MIN_ALONE_SHARE = 0.6  # Of the options, that some row ticks alone.
_MIN_LONG_SHARE = 0.5
_MAX_ID_LENGTHS = 3  # Amounts that large come in many lengths.


def are_long_ids(text: pa.Array) -> bool:
    """Whether these are whole numbers, some with more digits than a float keeps."""
    long = matches(text, rf"^'?\d{{{MAX_EXACT_DIGITS + 1},}}$")
    if not long.any() or long.mean() < _MIN_LONG_SHARE:
        return False
    return len(pc.unique(pc.binary_length(text.filter(long)))) <= _MAX_ID_LENGTHS


def section_example(text: pa.Array) -> str | None:
    """Return a value such as `1.10`, if the distinct values number sections or versions.

    The evidence is `1.10` beside `1.1` or `1.9`, since a measurement is seldom written both ways.
    """
    padded = text.filter(matches(text, r"^\d+\.[1-3]0$")).to_pylist()
    if not padded or not matches(text, SECTION).all():
        return None
    known = set(text.to_pylist())
    return next(
        (cell for cell in padded if known & {cell[:-1], cell.replace(".10", ".9")} - {cell}), None
    )


@dataclass(frozen=True)
class Options:
    """Values such as `1,2` that may list ticked options. `sure` rules out decimal commas."""

    example: str
    sure: bool


def ticked_options(text: pa.Array, n_rows: int) -> Options | None:
    """Check whether a column's distinct values list a survey's ticked options."""
    too_many = len(text) > min(_MAX_COMBINATIONS, n_rows / _MIN_ROWS_EACH)
    if too_many or not matches(text, _OPTIONS).all():
        return None
    ticks = {cell: [int(part) for part in cell.split(",")] for cell in text.to_pylist()}
    lists = {cell: parts for cell, parts in ticks.items() if len(parts) > 1}
    if all(len(parts) == 2 and parts[1] in _COMMON_FRACTIONS for parts in lists.values()):
        return None
    if any(len(set(parts)) < len(parts) for parts in lists.values()):
        return None
    options = {part for parts in lists.values() for part in parts}
    alone = options & {parts[0] for parts in ticks.values() if len(parts) == 1}
    sure = len(alone) > _MIN_ALONE_SHARE * len(options) or max(map(len, lists.values())) > 2
    return Options(next(iter(lists)), sure) if sure or max(options) <= _MAX_OPTIONS else None
