"""Finding the table within a grid of cells: its column names, and the rows that are data."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppu_core.base.errors import InputError
from ppu_core.base.wording import counted, listed, quoted
from ppu_core.tables.names import unique_names
from ppu_core.tables.read.comments import COMMENT_AMONG_ROWS
from ppu_core.tables.read.footers import MAX_FOOTER_ROWS, FooterDetector
from ppu_core.tables.read.header import Header, find_header

_HEAD_ROWS = 100
_ONLY_SEPARATORS = r"^[\s,;|]*$"
_MAX_COMMENTS = 10_000
_MAX_COMMENT_SHARE = 0.5  # If more rows start like a comment, that is how the data looks.
_MAX_SLICES = 100  # Beyond this, one copy is cheaper than many slices.
_SAMPLE_ROWS, _MAX_QUOTED_ROWS = 100, 3


def find_table(grid: pa.Table, notes: list[str]) -> tuple[pa.Table, NDArray[np.intp], range]:
    """Name the columns, and drop titles, empty rows, repeated headers, comments and a footer.

    Gives the table, and which of the grid's rows and columns it has.
    """
    n_filled = np.zeros(grid.num_rows, np.int16)
    for column in grid.columns:
        n_filled += _is_filled(column)
    n_filled[_only_separators(grid)] = 0
    rows = np.flatnonzero(n_filled)
    if not len(rows):
        raise InputError("The file has only empty cells. Export the table again.")
    if n_empty := rows[-1] - rows[0] + 1 - len(rows):
        notes.append(f"Skipped {counted(n_empty, 'empty row')}.")

    head = _cells(grid, rows[:_HEAD_ROWS])
    header = find_header(head)
    _note_header(header, head, notes)
    rows = _without_repeated_headers(
        grid, rows[header.stop :], head[header.start : header.stop], n_filled, notes
    )
    if not len(rows):
        raise InputError("The table has a header but no rows. Export it again with its data.")
    rows = _without_remarks(grid, rows, notes)
    table, columns = _named(_select(grid, rows), header.names(head), notes)
    return table, rows, columns


def _note_header(header: Header, head: list[list[str]], notes: list[str]) -> None:
    if header.start:
        title = next(filter(None, head[0]))
        notes.append(f"Skipped {counted(header.start, 'row')} above the table: {quoted(title)}.")
    if not header.name_rows:
        notes.append("The first row looks like data, so the columns are named by their position.")
    elif (size := header.stop - header.start) > 1:
        ends = {header.start: "upper", header.stop - 1: "lower"}
        which = f"The {ends.get(header.name_rows[0], 'middle')} one names the columns."
        joined = (
            "The columns' names are joined from two of them."
            if size > 2
            else "Their names are joined."
        )
        notes.append(f"The header has {size} rows. {joined if header.name_rows[1:] else which}")


def _only_separators(grid: pa.Table) -> NDArray[np.intp]:
    """Rows like `;;;,,,`, which a file gets when it is saved under two regional settings."""
    rows = np.flatnonzero(pc.match_substring_regex(grid.column(0), _ONLY_SEPARATORS))
    for column in grid.columns[1:]:
        if len(rows):
            rows = rows[np.asarray(pc.match_substring_regex(column.take(rows), _ONLY_SEPARATORS))]
    return rows


def _is_filled(column: pa.ChunkedArray) -> NDArray[np.bool_]:
    return np.asarray(pc.greater(pc.binary_length(pc.utf8_trim_whitespace(column)), 0))


def _select(grid: pa.Table, rows: NDArray[np.intp]) -> pa.Table:
    """Take the rows, without a copy if they lie in a few consecutive runs."""
    runs = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
    if len(runs) > _MAX_SLICES:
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


def _without_remarks(grid: pa.Table, rows: NDArray[np.intp], notes: list[str]) -> NDArray[np.intp]:
    """Return the rows that are neither the footer nor comments."""

    def folded(some: NDArray[np.intp]) -> list[list[str]]:
        return [[cell.lower() for cell in row] for row in _cells(grid, some)] if len(some) else []

    def shown(some: NDArray[np.intp]) -> str:
        return listed(
            [next(filter(None, row)) for row in _cells(grid, some[:_SAMPLE_ROWS])], _MAX_QUOTED_ROWS
        )

    n_candidates = min(MAX_FOOTER_ROWS, len(rows) // 2)
    is_comment = np.asarray(pc.match_substring_regex(grid.column(0), f"^{COMMENT_AMONG_ROWS}"))[
        rows
    ]
    sure = rows[: len(rows) - n_candidates]
    if is_comment.mean() < _MAX_COMMENT_SHARE:
        sure = sure[~is_comment[: len(sure)]]
    if not len(sure):
        return rows
    detector = FooterDetector(grid, rows, folded(sure[:: 1 + len(sure) // _SAMPLE_ROWS]))
    if length := detector.footer_length(folded(rows[len(rows) - n_candidates :])):
        dropped = shown(rows[-length:])
        notes.append(f"Dropped {counted(length, 'row')} under the table with no data: {dropped}.")
        rows, is_comment = rows[:-length], is_comment[:-length]
    candidates = rows[is_comment][:_MAX_COMMENTS]
    comments = (
        candidates[[detector.is_remark(row) for row in folded(candidates)]]
        if len(candidates)
        else candidates
    )
    if len(comments):
        notes.append(
            f"Dropped {counted(len(comments), 'comment')} among the rows: {shown(comments)}."
        )
    return np.setdiff1d(rows, comments, assume_unique=True) if len(comments) else rows


def _named(body: pa.Table, header: list[str] | None, notes: list[str]) -> tuple[pa.Table, range]:
    names = header or [""] * body.num_columns
    used = [at for at, name in enumerate(names) if name or _is_filled(body.column(at)).any()]
    columns, names = range(used[0], used[-1] + 1), names[used[0] : used[-1] + 1]
    unique = unique_names(names)
    renamed = [new for old, new in zip(names, unique, strict=True) if old != new]
    if header and renamed:
        notes.append(f"Columns with a blank or repeated name are now called {listed(renamed)}.")
    return body.select(columns).rename_columns(unique), columns
