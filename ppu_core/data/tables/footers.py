"""Rows that are no data: totals, notes and sources under a table, and comments within it."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppu_core.data.tables.cells import MISSING_WORDS
from ppu_core.data.tables.header import is_value
from ppu_core.data.tables.numbers import Numerals

MAX_FOOTER_ROWS = 30

_SUMMARY = re.compile(
    r"((grand|sub) ?)?(totals?|totale|totaal|sum|summe|gesamt(summe)?|insgesamt|razem|suma|итого"
    r"|всего|合计|总计|合計|average|mean|median|count|mittelwert|durchschnitt|moyenne)"
    r"\b( \S+){0,3}:?"
)
_REMARK = re.compile(
    r"(data )?(sources?|notes?|quelle|hinweis|anmerkung|fuente|fonte|bron|n\.?b\.?) ?:"
    r"|```|©|[*#†]+ ?\w+ |end of (report|file|data)|\(?\d+ (rows|records)\b"
)
_MOSTLY = 0.8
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
        """How many of the table's last rows are no data."""
        length = 0
        for row in reversed(last_rows):
            if not (self.is_remark(row) or self._is_total(row, len(self._rows) - length - 1)):
                break
            length += 1
        return length

    def is_remark(self, row: list[str]) -> bool:
        """Text with nothing of a data row beside it."""
        filled = [(cell, habit) for cell, habit in zip(row, self._habits, strict=True) if cell]
        first, habit = filled[0]
        if (
            first in habit.values
            or first in MISSING_WORDS
            or (is_value(first) and habit.is_numeric)
        ):
            return False
        fitting = sum(is_value(c) if h.is_numeric else c in h.values for c, h in filled[1:])
        if _REMARK.match(first):
            # A comma in a remark can put a year into a column of numbers.
            return (
                not fitting or (not habit.is_wordy and fitting < len(row) - 1) or habit.is_numeric
            )
        is_sentence = " " in first or first.endswith(":") or not any(map(str.isalnum, first))
        alone = len(filled) <= max(2, len(row) / 2) and len(filled) < len(row)
        return is_sentence and not habit.is_wordy and (not fitting or (alone and habit.is_numeric))

    def _is_total(self, row: list[str], n_above: int) -> bool:
        """Named as a total, though its column has no such category; or the sum of the rows."""
        words = [at for at, cell in enumerate(row) if cell and not is_value(cell)]
        if any(row[at] in self._habits[at].values for at in words):
            return False
        named = next((at for at in words if _SUMMARY.fullmatch(row[at])), None)
        if named is not None and (not self._habits[named].is_wordy or " " not in row[named]):
            above = self._grid.column(named).take(self._rows[:n_above])
            same = pc.equal(pc.utf8_lower(pc.utf8_trim_whitespace(above)), row[named])
            return not pc.any(same).as_py()
        return len(words) <= 1 and n_above >= _MIN_SUMMED_ROWS and self._is_sum(row, n_above)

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
