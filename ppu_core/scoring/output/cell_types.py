"""Which cells a workbook may hold as numbers, dates or truth values, and still give them back."""

from datetime import date, datetime, time, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa

from ppu_core.tables.cells import as_text, is_numeric, matches
from ppu_core.tables.parse.codes import MAX_EXACT_DIGITS
from ppu_core.tables.read.formats.workbook import cell_text

Cell = str | float | bool | datetime | date | time | timedelta

_LIKE_A_NUMBER = r"^\s*[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?\s*$"
_NUMBER = r"^-?\d+(\.\d+)?(e[-+]\d+)?$"
_DAY = r"\d{4}-\d\d-\d\d"
_TIME = r"([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{3}(000)?)?"
_DURATION = r"^(\d{1,5} days?, \d\d?|\d):[0-5]\d:[0-5]\d$"
_FIRST_SAFE_DAY = pd.Timestamp("1900-03-01")  # Spreadsheets disagree about the days before it.


def typed_cells(column: pd.Series, decimal: str | None, was_typed: bool) -> list[Cell]:
    """The column's cells, typed where reading them back gives the same text.

    If it `was_typed` in its file, each cell is judged alone. In a text file's column, one number
    that would change, such as `007` or `1.10`, keeps all the others as text too.
    """
    if column.dtype.kind == "b":
        return ["" if pd.isna(cell) else bool(cell) for cell in column]
    if column.dtype.kind == "f":
        return [v if np.isfinite(v) else "" if v != v else str(v) for v in column.astype(float)]
    encoded = as_text(column).dictionary_encode()
    text, exact = encoded.dictionary, was_typed or column.dtype.kind in "mM"
    cells = text.to_numpy(zero_copy_only=False)
    numeric = np.flatnonzero(matches(text, _LIKE_A_NUMBER))
    point = "." if is_numeric(column) or was_typed else decimal or "."
    numbers = _numbers(cells[numeric], point, was_typed)
    is_long = matches(text, rf"^-?\d{{{MAX_EXACT_DIGITS + 1}}}").any()
    if not is_long and (was_typed or str not in map(type, numbers)):
        cells[numeric] = np.array(numbers, object)
    for truth in (True, False):
        cells[matches(text, f"^{truth}$")] = truth
    _type_times(text, cells, exact)
    return cells[np.asarray(encoded.indices)].tolist()


def _numbers(cells: np.ndarray, point: str, was_typed: bool) -> list[float | str]:
    pointed = pa.array(
        [cell.translate({ord(point): ".", ord(".,".replace(point, "")): "?"}) for cell in cells],
        pa.string(),
    )
    numbers: list[float | str] = []
    for cell, text, is_plain in zip(
        cells, pointed.to_pylist(), matches(pointed, _NUMBER), strict=True
    ):
        # A stored float may have two digits more than a spreadsheet shows.
        is_exact = is_plain and (
            cell_text(float(text)) == text or (was_typed and repr(float(text)) == text)
        )
        numbers.append(float(text) if is_exact and np.isfinite(float(text)) else cell)
    return numbers


def _type_times(text: pa.Array, cells: np.ndarray, exact: bool) -> None:
    is_day, is_moment = matches(text, f"^{_DAY}$"), matches(text, f"^{_DAY} {_TIME}$")
    # A column is read back all as dates if every time in it is midnight, and else all with times.
    has_times = (is_moment & ~matches(text, " 00:00:00$")).any()
    if not exact and (is_day.any() or not has_times or matches(text, r":\d\d\.").any()):
        is_moment = np.zeros(len(text), bool)
    for chosen, convert in ((is_day, pd.Timestamp.date), (is_moment, pd.Timestamp.to_pydatetime)):
        places = np.flatnonzero(chosen)
        stamps = pd.to_datetime(cells[places], format="ISO8601", errors="coerce")
        safe = stamps >= _FIRST_SAFE_DAY
        cells[places[safe]] = [convert(stamp) for stamp in stamps[safe]]
    if exact:
        clock, lengths = matches(text, f"^{_TIME}$"), matches(text, _DURATION)
        cells[clock] = [time.fromisoformat(cell) for cell in cells[clock]]
        cells[lengths] = [
            pd.Timedelta(cell.replace(",", "")).to_pytimedelta() for cell in cells[lengths]
        ]
