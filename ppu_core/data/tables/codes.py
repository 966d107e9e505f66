"""Text that looks like numbers and is not: long identifiers, section numbers and ticked options."""

import pyarrow as pa

from ppu_core.data.tables.cells import matches
from ppu_core.data.tables.wording import quoted

SECTION = r"^\s*\d+(\.(\d|[1-3]\d))*\s*$"
MAX_EXACT_DIGITS = 15

_OPTIONS = r"^[1-9]\d?(, ?[1-9]\d?)*$"
_COMMON_FRACTIONS = {5, 25, 75}
_MAX_COMBINATIONS = 5000
_MIN_ROWS_EACH = 2


def are_long_ids(text: pa.Array) -> bool:
    """Whether these are whole numbers, some with more digits than a float keeps."""
    long = matches(text, rf"^'?\d{{{MAX_EXACT_DIGITS + 1},}}$")
    return bool(long.any() and long.mean() >= 0.5)


def section_example(text: pa.Array) -> str | None:
    """A value such as `1.10`, if the distinct values number sections or versions.

    A measurement has either a fixed number of decimals or no trailing zeros, and never both.
    """
    padded = text.filter(matches(text, r"\.[1-3]0$"))
    if len(padded) and matches(text, r"\.[1-9]$").any() and matches(text, SECTION).all():
        return str(padded[0].as_py())
    return None


def options_example(text: pa.Array, n_rows: int) -> str | None:
    """A value such as `1,2`, if the distinct values are lists of the options that were ticked."""
    if (
        len(text) > min(_MAX_COMBINATIONS, n_rows / _MIN_ROWS_EACH)
        or not matches(text, _OPTIONS).all()
    ):
        return None
    ticks = {cell: [int(part) for part in cell.split(",")] for cell in text.to_pylist()}
    lists = {cell: parts for cell, parts in ticks.items() if len(parts) > 1}
    if all(len(parts) == 2 and parts[1] in _COMMON_FRACTIONS for parts in lists.values()):
        return None
    alone = {parts[0] for parts in ticks.values() if len(parts) == 1}
    distinct = all(len(set(parts)) == len(parts) for parts in lists.values())
    in_order = all(parts == sorted(parts) for parts in lists.values())
    known = all(alone.issuperset(parts) for parts in lists.values())
    return next(iter(lists)) if distinct and (in_order or known) else None


def code_note(name: str, text: pa.Array, n_rows: int) -> str | None:
    """If distinct values that could be decimals are codes, a sentence that says so."""
    meanings = {"a code": section_example(text), "a list of options": options_example(text, n_rows)}
    return next(
        (
            f"In {quoted(name)}, {quoted(example)} could be a number, and was read as {meaning}. "
            "If that is wrong, save the column with two decimals."
            for meaning, example in meanings.items()
            if example
        ),
        None,
    )
