"""Finding rows that are not data: totals and notes under a table, and comments within it."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppu_core.tables.cells import MISSING_WORDS
from ppu_core.tables.parse.numbers import Numerals
from ppu_core.tables.read.comments import COMMENT_AMONG_ROWS
from ppu_core.tables.read.header import is_value

MAX_FOOTER_ROWS = 30

_TOTAL = re.compile(
    r"(((grand|sub) ?)?(totals?|totale|totaal)|sum|summe|gesamt(summe)?|insgesamt|razem|suma|итого"
    r"|всего|合计|总计|合計):?(?P<more>( \S+){1,3})?"
)
_STATISTIC = re.compile(
    r"(average|avg|mean|median|count|std|sd|stdev|min|minimum|max|maximum|mittelwert|durchschnitt"
    r"|moyenne):?"
)
_REMARK = re.compile(
    r"(data )?(sources?|notes?|quelle|hinweis|anmerkung|fuente|fonte|bron|n\.?b\.?) ?:"
    r"|```|©|copyright |[*†]+ ?\w+ |end of (report|file|data)|\(?\d+ (rows|records)\b"
    f"|{COMMENT_AMONG_ROWS}"
)
_MIN_NUMERIC_SHARE = 0.8
_MIN_SPACED_SHARE = 0.2  # Of a free-text column's cells, that hold a space.
_SUM_TOLERANCE = 1e-4  # A total may be rounded.
_MIN_SENTENCE_WORDS, _MIN_SAMPLE_ROWS = 3, 10
_MIN_SUMMED_ROWS, _MAX_SUMMED_COLUMNS = 10, 3


@dataclass(frozen=True)
class _ColumnSample:
    """What a column's cells are like, in a sample of the rows that are surely data."""

    values: frozenset[str]
    is_numeric: bool
    is_free_text: bool

    @classmethod
    def of(cls, cells: tuple[str, ...]) -> "_ColumnSample":
        present = [cell for cell in cells if cell not in MISSING_WORDS]
        numeric = sum(map(is_value, present)) > _MIN_NUMERIC_SHARE * len(present)
        varied = len(set(present)) > len(present) / 2
        spaced = sum(" " in cell for cell in present) > _MIN_SPACED_SHARE * len(present)
        free_text = not numeric and varied and spaced
        return cls(frozenset(present), numeric, free_text)


class FooterDetector:
    """Compares single rows with a `sample` of the data. Cells are trimmed and in lower case.

    If the grid is only a file's last block, `earlier` reads the rows of data above it again.
    """

    def __init__(
        self,
        grid: pa.Table,
        rows: NDArray[np.intp],
        sample: list[list[str]],
        earlier: Callable[[], Iterable[pa.Table]] | None = None,
    ) -> None:
        self._grid, self._rows, self._earlier = grid, rows, earlier
        self._columns = [_ColumnSample.of(cells) for cells in zip(*sample, strict=True)]

    def footer_length(self, last_rows: list[list[str]]) -> int:
        """Count the table's last rows that are not data. A doubtful row counts as data.

        A lone word, such as a signature, is only dropped if a row below it is clearly a footer.
        """
        length = 0
        for below, row in enumerate(reversed(last_rows)):
            if self.is_remark(row) or self._is_total(row, len(self._rows) - below - 1):
                length = below + 1
            elif len(self._filled(row)) > 1 or self._fits_a_column(row):
                break
        return length

    def is_remark(self, row: list[str]) -> bool:
        """Say whether a row is a note or a comment, with no cell that looks like data."""
        filled = self._filled(row)
        first, column = filled[0]
        if first in column.values or first in MISSING_WORDS:
            return False
        misplaced = any(
            col.is_numeric and not is_value(c) and c not in MISSING_WORDS for c, col in filled
        )
        is_odd = misplaced or len(filled) == 1
        if _REMARK.match(" ".join(cell for cell, _ in filled)):
            # A comma in a remark can put a year into a column of numbers.
            return is_odd or (len(filled) < len(row) and not column.is_free_text)
        is_sentence = (
            first.count(" ") + 1 >= _MIN_SENTENCE_WORDS
            or ":" in first
            or not any(map(str.isalnum, first))
        )
        return (
            is_sentence
            and is_odd
            and not column.is_free_text
            and not self._fits_a_column(row)
            and len(self._rows) >= _MIN_SAMPLE_ROWS
        )

    def _filled(self, row: list[str]) -> list[tuple[str, _ColumnSample]]:
        return [(cell, column) for cell, column in zip(row, self._columns, strict=True) if cell]

    def _fits_a_column(self, row: list[str]) -> bool:
        return any(
            is_value(c) if col.is_numeric else c in col.values for c, col in self._filled(row)
        )

    def _is_total(self, row: list[str], n_above: int) -> bool:
        """Say whether a row starts with a word like "Total", or is the sum of the rows above."""
        at = next(at for at, cell in enumerate(row) if cell)
        column, total = self._columns[at], _TOTAL.fullmatch(row[at])
        has_gap = not all(row) or column.is_numeric
        is_named = bool(total and (not total["more"] or (has_gap and not column.is_free_text)))
        if is_named or (has_gap and _STATISTIC.fullmatch(row[at])):
            return not any(
                pc.any(pc.equal(pc.utf8_lower(cells), row[at])).as_py()
                for cells in self._blocks(at, n_above)
            )
        words = [(cell, col) for cell, col in self._filled(row) if not is_value(cell)]
        if len(words) > 1 or any(cell in col.values for cell, col in words):
            return False
        return n_above >= _MIN_SUMMED_ROWS and self._is_sum(row, n_above)

    def _is_sum(self, row: list[str], n_above: int) -> bool:
        numeric = [
            at for at, column in enumerate(self._columns) if column.is_numeric and is_value(row[at])
        ]
        if len(numeric) == len(row):
            return False  # Nothing sets it apart from a row of data.
        for at in numeric[:_MAX_SUMMED_COLUMNS]:
            blocks = map(_amounts, self._blocks(at, n_above + 1))
            values = next(blocks)
            if self._earlier and abs(values[-1]) <= np.abs(values[:-1]).max():
                return False  # An ordinary value is not worth reading a large file again.
            with np.errstate(over="ignore", invalid="ignore"):
                total, count = values[:-1].sum(), np.count_nonzero(values)
                for more in blocks:
                    total, count = total + more.sum(), count + np.count_nonzero(more)
                adds_up = np.isclose(total, values[-1], rtol=_SUM_TOLERANCE)
            if not adds_up or count < _MIN_SUMMED_ROWS:
                return False
        return bool(numeric)

    def _blocks(self, at: int, n_rows: int) -> Iterator[pa.ChunkedArray]:
        """A column's trimmed cells in the grid's first `n_rows`, and then in each earlier block."""
        yield pc.utf8_trim_whitespace(self._grid.column(at).take(self._rows[:n_rows]))
        for block in self._earlier() if self._earlier else ():
            if at < block.num_columns and block.num_rows:
                yield pc.utf8_trim_whitespace(block.column(at))


def _amounts(cells: pa.ChunkedArray) -> NDArray[np.float64]:
    numerals = Numerals.of(cells.combine_chunks())
    return np.nan_to_num(numerals.values(numerals.decimal_separator() or "."), posinf=0, neginf=0)
