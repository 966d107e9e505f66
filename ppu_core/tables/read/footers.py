"""Rows that are no data: totals, notes and sources under a table, and comments within it."""

import re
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
_MOSTLY = 0.8
_MIN_SENTENCE_WORDS, _MIN_JUDGED_ROWS = 3, 10
_MIN_SUMMED_ROWS, _MAX_SUMMED_COLUMNS = 10, 3


@dataclass(frozen=True)
class _Habit:
    """What a column's cells are like, in a sample of the rows that are surely data."""

    values: frozenset[str]
    is_numeric: bool
    is_wordy: bool

    @classmethod
    def of(cls, cells: tuple[str, ...]) -> "_Habit":
        present = [cell for cell in cells if cell not in MISSING_WORDS]
        numeric = sum(map(is_value, present)) > _MOSTLY * len(present)
        varied = len(set(present)) > len(present) / 2
        wordy = not numeric and varied and sum(" " in cell for cell in present) > len(present) / 5
        return cls(frozenset(present), numeric, wordy)


class Body:
    """Judges single rows against a `sample` of the data. Cells are trimmed and in lower case."""

    def __init__(self, grid: pa.Table, rows: NDArray[np.intp], sample: list[list[str]]) -> None:
        self._grid, self._rows = grid, rows
        self._habits = [_Habit.of(cells) for cells in zip(*sample, strict=True)]

    def footer_length(self, last_rows: list[list[str]]) -> int:
        """How many of the table's last rows are no data. In doubt, a row is data.

        A lone word, such as a signature, belongs to the footer only under a row that surely does.
        """
        length = 0
        for below, row in enumerate(reversed(last_rows)):
            if self.is_remark(row) or self._is_total(row, len(self._rows) - below - 1):
                length = below + 1
            elif len(self._filled(row)) > 1 or self._fitting(row):
                break
        return length

    def is_remark(self, row: list[str]) -> bool:
        """Text with nothing of a data row beside it."""
        filled = self._filled(row)
        first, habit = filled[0]
        if first in habit.values or first in MISSING_WORDS:
            return False
        misplaced = any(
            h.is_numeric and not is_value(c) and c not in MISSING_WORDS for c, h in filled
        )
        is_odd = misplaced or len(filled) == 1
        if _REMARK.match(" ".join(cell for cell, _ in filled)):
            # A comma in a remark can put a year into a column of numbers.
            return is_odd or (len(filled) < len(row) and not habit.is_wordy)
        is_sentence = (
            first.count(" ") + 1 >= _MIN_SENTENCE_WORDS
            or ":" in first
            or not any(map(str.isalnum, first))
        )
        return (
            is_sentence
            and is_odd
            and not habit.is_wordy
            and not self._fitting(row)
            and len(self._rows) >= _MIN_JUDGED_ROWS
        )

    def _filled(self, row: list[str]) -> list[tuple[str, _Habit]]:
        return [(cell, habit) for cell, habit in zip(row, self._habits, strict=True) if cell]

    def _fitting(self, row: list[str]) -> bool:
        return any(is_value(c) if h.is_numeric else c in h.values for c, h in self._filled(row))

    def _is_total(self, row: list[str], n_above: int) -> bool:
        """It begins with a word for a total that its column does not have, or it is the sum."""
        at = next(at for at, cell in enumerate(row) if cell)
        habit, total = self._habits[at], _TOTAL.fullmatch(row[at])
        has_gap = not all(row) or habit.is_numeric
        is_named = bool(total and (not total["more"] or (has_gap and not habit.is_wordy)))
        if is_named or (has_gap and _STATISTIC.fullmatch(row[at])):
            above = self._grid.column(at).take(self._rows[:n_above])
            return not pc.any(
                pc.equal(pc.utf8_lower(pc.utf8_trim_whitespace(above)), row[at])
            ).as_py()
        words = [(cell, h) for cell, h in self._filled(row) if not is_value(cell)]
        if len(words) > 1 or any(cell in h.values for cell, h in words):
            return False
        return n_above >= _MIN_SUMMED_ROWS and self._is_sum(row, n_above)

    def _is_sum(self, row: list[str], n_above: int) -> bool:
        numeric = [
            at for at, habit in enumerate(self._habits) if habit.is_numeric and is_value(row[at])
        ]
        if len(numeric) == len(row):
            return False  # Nothing sets it apart from a row of data.
        for at in numeric[:_MAX_SUMMED_COLUMNS]:
            cells = self._grid.column(at).take(self._rows[: n_above + 1]).combine_chunks()
            numerals = Numerals.of(pc.utf8_trim_whitespace(cells))
            values = np.nan_to_num(
                numerals.values(numerals.decimal_mark() or "."), posinf=0, neginf=0
            )
            with np.errstate(over="ignore", invalid="ignore"):
                adds_up = np.isclose(values[:-1].sum(), values[-1], rtol=1e-4)
            if not adds_up or np.count_nonzero(values) < _MIN_SUMMED_ROWS:
                return False
        return bool(numeric)
