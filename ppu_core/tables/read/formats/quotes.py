"""Finding stray quotes, which merge all the rows up to the next quote into one cell."""

import re
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppu_core.base.errors import InputError
from ppu_core.base.wording import counted
from ppu_core.tables.read.header import is_value

_MAX_CHECKED_CELLS, _MAX_CHECKED_LINES, _SAMPLE_ROWS = 10_000, 50, 1000
_MIN_FITTING_SHARE = 0.6
_MIN_EVEN_LINES = 5
_ALWAYS_CATEGORICAL = 3  # Distinct values, however few rows there are.


def check_quotes(
    grid: pa.Table, data: bytes, separator: str, lines_above: int, is_open: bool
) -> None:
    """Refuse a cell whose lines are rows of the table, or whose quote is never closed.

    The text `is_open` if it ends within a quoted cell.
    """
    if b'"' not in data:
        return
    known: list[set[str] | None] = []
    for place, column in enumerate(grid.columns):
        rows = np.flatnonzero(pc.match_substring_regex(column, r"[\r\n]"))
        if len(rows) and not known:
            known = [_usual_kinds(other[:_SAMPLE_ROWS].to_pylist()) for other in grid.columns]
        # The longest first, since rows take more room than remarks.
        rows = rows[np.argsort(-np.asarray(pc.binary_length(column))[rows], kind="stable")]
        for row in rows[:_MAX_CHECKED_CELLS]:
            lines = re.split(r"\r\n?|\n", column[row].as_py())
            never_closed = is_open and row == grid.num_rows - 1 and any(lines[1:])
            if never_closed or _are_rows(lines, place, known, separator):
                ending = "is never closed" if never_closed else "is not closed in that row"
                count = len(lines) - 1 - (never_closed and not lines[-1])
                number = lines_above + _row_of(lines[0], data)
                raise InputError(
                    f'Row {number:,} has a quote (") that {ending}, and would '
                    f"swallow {counted(count, 'row')}. Close or remove the quote, or save the "
                    "file again from a spreadsheet."
                )


def _kind(cell: str) -> str:
    """Return "0" for any number or date, so that they compare equal, and other cells as is."""
    cell = cell.strip(' "').casefold()
    return "0" if is_value(cell) else cell


def _usual_kinds(cells: list[str]) -> set[str] | None:
    """Return the kinds of cell in a column, or None if it holds names or free text."""
    kinds = set(map(_kind, cells))
    return kinds if len(kinds) <= max(_ALWAYS_CATEGORICAL, len(cells) / 2) else None


def _are_rows(lines: list[str], place: int, known: list[set[str] | None], separator: str) -> bool:
    """Whether the lines have a row's width, and cells like those that their columns have."""
    first, *middle, last = (line.split(separator) for line in lines)
    rows = [[""] * place + first, *islice(filter(any, middle), _MAX_CHECKED_LINES)]
    if (
        len(rows[0]) < len(known)
        or np.mean([len(row) >= len(known) for row in rows]) < _MIN_FITTING_SHARE
    ):
        return False
    fits = [
        _kind(cell) in kinds
        for row in (*rows, last)
        for at, (cell, kinds) in enumerate(zip(row, known, strict=False))
        if at != place and kinds and cell.strip()
    ]
    if fits:
        return bool(np.mean(fits) >= _MIN_FITTING_SHARE)
    return (
        len(rows) >= _MIN_EVEN_LINES
        and len(known) > 1
        and all(len(row) == len(known) for row in rows)
    )


def _row_of(line: str, data: bytes) -> int:
    """The number of the file's line that ends with the cell's first line."""
    found = re.search(b'"' + re.escape(line.encode()).replace(b'"', b'"+') + rb'"*[\r\n]', data)
    return len(data[: (found.start() if found else data.find(b'"')) + 1].splitlines())
