"""Stray quotes, which make one cell of all the rows up to the next quote."""

import re
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppu_core.base.errors import InputError
from ppu_core.data.tables.header import is_value
from ppu_core.data.tables.wording import counted

_MAX_JUDGED_CELLS, _MAX_JUDGED_LINES, _KNOWN_ROWS = 10_000, 50, 1000
_MIN_FIT = 0.6


def check_quotes(grid: pa.Table, data: bytes, separator: str) -> None:
    """Refuse a cell whose lines are rows of the table, or whose quote is never closed."""
    if b'"' not in data:
        return
    is_open = data.count(b'"') % 2
    known: list[set[str]] = []
    for place, column in enumerate(grid.columns):
        rows = np.flatnonzero(pc.match_substring_regex(column, r"[\r\n]."))
        if len(rows) and not known:
            known = [set(map(_kind, other[:_KNOWN_ROWS].to_pylist())) for other in grid.columns]
        # The longest first, since rows take more room than remarks.
        rows = rows[np.argsort(-np.asarray(pc.binary_length(column))[rows], kind="stable")]
        for row in rows[:_MAX_JUDGED_CELLS]:
            lines = re.split(r"\r\n?|\n", column[row].as_py().rstrip("\r\n"))
            never_closed = is_open and row == grid.num_rows - 1
            if never_closed or _are_rows(lines, place, known, separator):
                ending = "is never closed" if never_closed else "is not closed in that row"
                raise InputError(
                    f'Row {_row_of(lines[0], data):,} has a quote (") that {ending}, and would '
                    f"swallow {counted(len(lines) - 1, 'row')}. Close or remove the quote, or "
                    "save the file again from a spreadsheet."
                )


def _kind(cell: str) -> str:
    """One word for all numbers and dates, and any other cell as it is."""
    cell = cell.strip(' "').casefold()
    return "0" if is_value(cell) else cell


def _are_rows(lines: list[str], place: int, known: list[set[str]], separator: str) -> bool:
    """Whether the lines have a row's width, and cells like those that their columns have."""
    rows = [line.split(separator) for line in islice(filter(None, lines), _MAX_JUDGED_LINES)]
    rows[0] = [""] * place + rows[0]
    whole = [len(row) >= len(known) for row in rows[:-1]]
    cells = (
        [
            _kind(cell) in known[at] - {""}
            for number, row in enumerate(rows)
            for at, cell in enumerate(row[: len(known)])
            if at != place and cell.strip() and (number or at > place)
        ]
        if whole and np.mean(whole) >= _MIN_FIT
        else []
    )
    return bool(cells) and bool(np.mean(cells) >= _MIN_FIT)


def _row_of(line: str, data: bytes) -> int:
    """The number of the file's line that ends with the cell's first line."""
    found = re.search(b'"' + re.escape(line.encode()).replace(b'"', b'"+') + rb'"*[\r\n]', data)
    return len(data[: (found.start() if found else data.find(b'"')) + 1].splitlines())
