"""Stray quotes, which make one cell of all the rows up to the next quote."""

import re
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppu_core.base.errors import InputError
from ppu_core.base.wording import counted
from ppu_core.tables.read.header import is_value

_MAX_JUDGED_CELLS, _MAX_JUDGED_LINES, _KNOWN_ROWS = 10_000, 50, 1000
_MIN_FIT = 0.6
_MIN_EVEN_LINES = 5


def check_quotes(grid: pa.Table, data: bytes, separator: str) -> None:
    """Refuse a cell whose lines are rows of the table, or whose quote is never closed."""
    if b'"' not in data:
        return
    is_open = data.count(b'"') % 2
    known: list[set[str] | None] = []
    for place, column in enumerate(grid.columns):
        rows = np.flatnonzero(pc.match_substring_regex(column, r"[\r\n]"))
        if len(rows) and not known:
            known = [_usual_kinds(other[:_KNOWN_ROWS].to_pylist()) for other in grid.columns]
        # The longest first, since rows take more room than remarks.
        rows = rows[np.argsort(-np.asarray(pc.binary_length(column))[rows], kind="stable")]
        for row in rows[:_MAX_JUDGED_CELLS]:
            lines = re.split(r"\r\n?|\n", column[row].as_py())
            never_closed = is_open and row == grid.num_rows - 1 and any(lines[1:])
            if never_closed or _are_rows(lines, place, known, separator):
                ending = "is never closed" if never_closed else "is not closed in that row"
                count = len(lines) - 1 - (never_closed and not lines[-1])
                raise InputError(
                    f'Row {_row_of(lines[0], data):,} has a quote (") that {ending}, and would '
                    f"swallow {counted(count, 'row')}. Close or remove the quote, or save the "
                    "file again from a spreadsheet."
                )


def _kind(cell: str) -> str:
    """One word for all numbers and dates, and any other cell as it is."""
    cell = cell.strip(' "').casefold()
    return "0" if is_value(cell) else cell


def _usual_kinds(cells: list[str]) -> set[str] | None:
    """None for a column of names or free text, in which anything may stand."""
    kinds = set(map(_kind, cells))
    return kinds if len(kinds) <= max(3, len(cells) / 2) else None


def _are_rows(lines: list[str], place: int, known: list[set[str] | None], separator: str) -> bool:
    """Whether the lines have a row's width, and cells like those that their columns have."""
    first, *middle, last = (line.split(separator) for line in lines)
    rows = [[""] * place + first, *islice(filter(any, middle), _MAX_JUDGED_LINES)]
    if len(rows[0]) < len(known) or np.mean([len(row) >= len(known) for row in rows]) < _MIN_FIT:
        return False
    fits = [
        _kind(cell) in kinds
        for row in (*rows, last)
        for at, (cell, kinds) in enumerate(zip(row, known, strict=False))
        if at != place and kinds and cell.strip()
    ]
    if fits:
        return bool(np.mean(fits) >= _MIN_FIT)
    return (
        len(rows) >= _MIN_EVEN_LINES
        and len(known) > 1
        and all(len(row) == len(known) for row in rows)
    )


def _row_of(line: str, data: bytes) -> int:
    """The number of the file's line that ends with the cell's first line."""
    found = re.search(b'"' + re.escape(line.encode()).replace(b'"', b'"+') + rb'"*[\r\n]', data)
    return len(data[: (found.start() if found else data.find(b'"')) + 1].splitlines())
