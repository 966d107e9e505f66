"""Finding the table within a grid of cells: its column names, and the rows that are data."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, zip_longest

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


class Layout:
    """Finds the data among one file's rows, which may come in several blocks.

    It drops titles, empty rows, repeated headers, comments and a footer. `reread` gives the same
    blocks again, which only a row under the table that may be a total calls for.
    """

    def __init__(self, reread: Callable[[], Iterable[pa.Table]] = tuple) -> None:
        self._reread, self._n_blocks, self._n_rows, self._last_filled = reread, 0, 0, -1
        self._names: list[str] | None = None
        self._header_rows: list[list[str]] = []
        self._sample: list[list[str]] = []
        self._used: set[int] = set()
        self._counts: Counter[str] = Counter()
        self._header_notes: list[str] = []
        self._footer: list[str] = []
        self._comments: list[str] = []
        self._skipped: list[NDArray[np.intp]] = []

    def bodies(self, blocks: Iterable[pa.Table]) -> Iterator[pa.Table]:
        """The rows of data in each block, with all the block's columns."""
        held, held_filled = None, np.empty(0, np.int16)
        for block in blocks:
            filled = _n_filled(block)
            # The header and the footer are each judged within one block, which must be large.
            if held is None:
                held, held_filled = block, filled
            elif min(np.count_nonzero(filled), np.count_nonzero(held_filled)) < _HEAD_ROWS:
                width = max(held.num_columns, block.num_columns)
                held = pa.concat_tables([_widened(held, width), _widened(block, width)])
                held_filled = np.append(held_filled, filled)
            else:
                yield self._body(held, held_filled, block.slice(int((filled > 0).argmax()), 1))
                held, held_filled = block, filled
        assert held is not None
        yield self._body(held, held_filled, None)

    @property
    def columns(self) -> range:
        """Which of the grid's columns the table has, in the blocks so far."""
        return range(min(self._used), max(self._used) + 1)

    @property
    def skipped(self) -> NDArray[np.intp]:
        """The positions of the rows that are no data."""
        return np.concatenate(self._skipped)

    def named(self, body: pa.Table) -> pa.Table:
        """A body's `columns`, under unique names."""
        table = _widened(body, self.columns.stop).select(self.columns)
        return table.rename_columns(unique_names(self._written_names()))

    def notes(self) -> list[str]:
        """Sentences on what was skipped or renamed."""
        counts, names = self._counts, self._written_names()
        notes = [f"Skipped {counted(counts['empty'], 'empty row')}."] * bool(counts["empty"])
        notes += self._header_notes
        if counts["header"]:
            titles = f" and {counted(counts['title'], 'title')}" * bool(counts["title"])
            notes.append(
                f"Dropped {counted(counts['header'], 'repeated header')}{titles} among the rows."
            )
        if self._footer:
            rows, shown = counted(len(self._footer), "row"), listed(self._footer, _MAX_QUOTED_ROWS)
            notes.append(f"Dropped {rows} under the table with no data: {shown}.")
        if self._comments:
            shown = listed(self._comments[:_SAMPLE_ROWS], _MAX_QUOTED_ROWS)
            notes.append(
                f"Dropped {counted(counts['comment'], 'comment')} among the rows: {shown}."
            )
        renamed = [new for old, new in zip(names, unique_names(names), strict=True) if old != new]
        if self._names and renamed:
            notes.append(f"Columns with a blank or repeated name are now called {listed(renamed)}.")
        return notes

    def _written_names(self) -> list[str]:
        names = self._names or []
        return [names[at] if at < len(names) else "" for at in self.columns]

    def _body(
        self, grid: pa.Table, n_filled: NDArray[np.int16], following: pa.Table | None
    ) -> pa.Table:
        """`following` is the next row that is not empty, or None in the last block."""
        rows = np.flatnonzero(n_filled)
        if not len(rows):
            raise InputError("The file has only empty cells. Export the table again.")
        first = self._last_filled + 1 if self._n_blocks else rows[0]
        self._last_filled = self._n_rows + rows[-1]
        self._counts["empty"] += self._last_filled + 1 - first - len(rows)
        if not self._n_blocks:
            rows = self._below_header(grid, rows)
        rows = self._without_repeated_headers(grid, rows, n_filled, following)
        if not len(rows) and not self._n_blocks:
            raise InputError("The table has a header but no rows. Export it again with its data.")
        rows = self._without_remarks(grid, rows, is_last=following is None)
        body = _select(grid, rows) if len(rows) else grid.slice(0, 0)
        unused = set(range(body.num_columns)) - self._used
        self._used |= {at for at in unused if _is_filled(body.column(at)).any()}
        self._skipped.append(self._n_rows + np.delete(np.arange(grid.num_rows), rows))
        self._n_blocks, self._n_rows = self._n_blocks + 1, self._n_rows + grid.num_rows
        return body

    def _below_header(self, grid: pa.Table, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        head = _cells(grid, rows[:_HEAD_ROWS])
        header = find_header(head)
        _note_header(header, head, self._header_notes)
        self._names, self._header_rows = header.names(head), head[header.start : header.stop]
        self._used = {at for at, name in enumerate(self._names or ()) if name}
        return rows[header.stop :]

    def _is_header(self, grid: pa.Table) -> NDArray[np.bool_]:
        repeated = np.zeros(grid.num_rows, bool)
        for names in self._header_rows:
            same, columns = np.ones(grid.num_rows, bool), _widened(grid, len(names)).columns
            for column, name in zip_longest(columns, names, fillvalue=""):
                if same.any():
                    same &= np.asarray(pc.equal(pc.utf8_trim(column, " \t\xa0\ufeff"), name))
            repeated |= same
        return repeated

    def _without_repeated_headers(
        self,
        grid: pa.Table,
        rows: NDArray[np.intp],
        n_filled: NDArray[np.int16],
        following: pa.Table | None,
    ) -> NDArray[np.intp]:
        repeated = self._is_header(grid)[rows]
        below = np.append(repeated, following is not None and self._is_header(following)[0])[1:]
        titles = below & (n_filled[rows] == 1) & (grid.num_columns > 2)
        self._counts.update(header=int(repeated.sum()), title=int(titles.sum()))
        return rows[~(repeated | titles)]

    def _without_remarks(
        self, grid: pa.Table, rows: NDArray[np.intp], is_last: bool
    ) -> NDArray[np.intp]:
        """Return the rows that are neither the footer nor comments."""

        def folded(some: NDArray[np.intp]) -> list[list[str]]:
            return [[cell.lower() for cell in row] for row in _cells(grid, some)]

        def shown(some: NDArray[np.intp]) -> list[str]:
            return [next(filter(None, row)) for row in _cells(grid, some[:_SAMPLE_ROWS])]

        def earlier() -> Iterator[pa.Table]:
            return islice(Layout().bodies(self._reread()), self._n_blocks)

        n_candidates = min(MAX_FOOTER_ROWS, len(rows) // 2) * is_last
        marked = pc.match_substring_regex(grid.column(0), f"^{COMMENT_AMONG_ROWS}")
        is_comment, sure = np.asarray(marked)[rows], rows[: len(rows) - n_candidates]
        if is_comment.sum() < _MAX_COMMENT_SHARE * len(rows):
            sure = sure[~is_comment[: len(sure)]]
        if not len(sure):
            return rows
        width, sample = grid.num_columns, folded(sure[:: 1 + len(sure) // _SAMPLE_ROWS])
        from_first_block = [(row + [""] * width)[:width] for row in self._sample]
        self._sample = self._sample or sample
        detector = FooterDetector(
            grid, rows, from_first_block + sample, earlier if self._n_blocks else None
        )
        if length := detector.footer_length(folded(rows[len(rows) - n_candidates :])):
            self._footer = shown(rows[-length:])
            rows, is_comment = rows[:-length], is_comment[:-length]
        candidates = rows[is_comment][:_MAX_COMMENTS]
        comments = candidates[np.array([detector.is_remark(r) for r in folded(candidates)], bool)]
        self._counts["comment"] += len(comments)
        self._comments += shown(comments)
        return np.setdiff1d(rows, comments, assume_unique=True) if len(comments) else rows


def _n_filled(grid: pa.Table) -> NDArray[np.int16]:
    n_filled = np.zeros(grid.num_rows, np.int16)
    for column in grid.columns:
        n_filled += _is_filled(column)
    n_filled[_only_separators(grid)] = 0
    return n_filled


def _widened(grid: pa.Table, width: int) -> pa.Table:
    """With empty columns added, up to `width`."""
    for at in range(grid.num_columns, width):
        grid = grid.append_column(str(at), pa.repeat(pa.scalar("", pa.large_string()), len(grid)))
    return grid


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
    columns = [column.to_pylist() for column in _select(grid, rows).columns] if len(rows) else []
    return [[cell.strip() for cell in row] for row in zip(*columns, strict=True)]
