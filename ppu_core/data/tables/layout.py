"""The table within a grid: its column names, and the rows that are data."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppu_core.base.errors import InputError
from ppu_core.data.tables.header import find_header
from ppu_core.data.tables.names import unique_names
from ppu_core.data.tables.wording import counted, listed, quoted

_HEAD_ROWS = 100
_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt):?", re.IGNORECASE)


def find_table(grid: pa.Table, notes: list[str]) -> pa.Table:
    """Name the columns, and drop titles, empty rows, repeated headers and a row of totals."""
    n_filled = np.zeros(grid.num_rows, np.int16)
    for column in grid.columns:
        n_filled += _is_filled(column)
    rows = np.flatnonzero(n_filled)
    if not len(rows):
        raise InputError("The file has only empty cells. Export the table again.")
    if n_empty := rows[-1] - rows[0] + 1 - len(rows):
        notes.append(f"Skipped {counted(n_empty, 'empty row')}.")

    head = _cells(grid, rows[:_HEAD_ROWS])
    header = find_header(head)
    if header.start:
        title = next(filter(None, head[0]))
        notes.append(f"Skipped {counted(header.start, 'row')} above the table: {quoted(title)}.")
    rows = rows[header.stop :]
    if header.names_row is None:
        names = None
        notes.append("The first row looks like data, so the columns are named by their position.")
    else:
        names = head[header.names_row]
        if header.stop - header.start > 1:
            which = "upper" if header.names_row == header.start else "lower"
            notes.append(f"The header has two rows. The {which} one names the columns.")
        rows = _without_repeated_headers(
            grid, rows, head[header.start : header.stop], n_filled, notes
        )
    rows = _without_footer(grid, rows, notes)
    if not len(rows):
        raise InputError("The table has a header but no rows. Export it again with its data.")
    return _named(_select(grid, rows), names, notes)


def _is_filled(column: pa.ChunkedArray) -> NDArray[np.bool_]:
    return np.asarray(pc.greater(pc.binary_length(pc.utf8_trim_whitespace(column)), 0))


def _select(grid: pa.Table, rows: NDArray[np.intp]) -> pa.Table:
    """The rows, without a copy if they lie in a few runs."""
    runs = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
    if len(runs) > _HEAD_ROWS:
        return grid.filter(np.bincount(rows, minlength=grid.num_rows).astype(bool))
    return pa.concat_tables(grid.slice(run[0], len(run)) for run in runs)


def _cells(grid: pa.Table, rows: NDArray[np.intp]) -> list[list[str]]:
    columns = [column.to_pylist() for column in _select(grid, rows).columns]
    return [[cell.strip() for cell in row] for row in zip(*columns, strict=True)]


def _without_repeated_headers(
    grid: pa.Table,
    rows: NDArray[np.intp],
    header_rows: list[list[str]],
    n_filled: NDArray[np.int16],
    notes: list[str],
) -> NDArray[np.intp]:
    repeated = np.zeros(len(rows), bool)
    for names in header_rows:
        same = np.ones(len(rows), bool)
        for column, name in zip(grid.columns, names, strict=True):
            if same.any():
                same &= np.asarray(pc.equal(pc.utf8_trim(column, " \t\xa0\ufeff"), name))[rows]
        repeated |= same
    if not repeated.any():
        return rows
    titles = np.append(repeated[1:], False) & (n_filled[rows] == 1) & (grid.num_columns > 2)
    with_titles = f" and {counted(titles.sum(), 'title')}" if titles.any() else ""
    notes.append(
        f"Dropped {counted(repeated.sum(), 'repeated header')}{with_titles} among the rows."
    )
    return rows[~(repeated | titles)]


def _without_footer(grid: pa.Table, rows: NDArray[np.intp], notes: list[str]) -> NDArray[np.intp]:
    if len(rows) < 2:
        return rows
    last = _cells(grid, rows[-1:])[0]
    position, first = next(((at, cell) for at, cell in enumerate(last) if cell), (0, ""))
    if first != "```" and not _TOTAL.fullmatch(first):
        return rows
    if np.asarray(pc.equal(grid.column(position), first))[rows[:-1]].any():
        return rows  # It is one of the column's categories.
    notes.append(f"Dropped the last row, which begins with {quoted(first)} and is not data.")
    return rows[:-1]


def _named(body: pa.Table, header: list[str] | None, notes: list[str]) -> pa.Table:
    names = header or [""] * body.num_columns
    used = [at for at, name in enumerate(names) if name or _is_filled(body.column(at)).any()]
    body, names = body.select(range(used[0], used[-1] + 1)), names[used[0] : used[-1] + 1]
    unique = unique_names(names)
    renamed = [new for old, new in zip(names, unique, strict=True) if old != new]
    if header and renamed:
        notes.append(f"Columns with a blank or repeated name are now called {listed(renamed)}.")
    return body.rename_columns(unique)
