"""Result rows as a workbook that reads well, and in which nothing is a formula."""

import io
from collections.abc import Sequence
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter

from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, silent
from ppu_core.data.tables.cells import as_text, is_numeric, matches, replace
from ppu_core.data.tables.parsing import parse_columns

MAX_SHEET_ROWS = 1_048_575
MAX_SHEET_CELLS = 5_000_000  # A workbook is built in memory, so that no upload touches the disk.
MAX_CELL_LENGTH = 32_767
WRITING = "Writing the rows"

Summary = Sequence[tuple[str, str]]

_WIDEST_COLUMN = 45  # Characters.
_ISO_DAY = r"^(19|2\d)\d\d-\d\d-\d\d$"
_FIRST_SAFE_DAY = "1900-03-01"  # Spreadsheets disagree about the days before it.


def unfit_for_a_sheet(rows: pd.DataFrame) -> str | None:
    """Why a workbook cannot hold the rows, if it cannot."""
    if len(rows) > MAX_SHEET_ROWS or rows.size > MAX_SHEET_CELLS:
        return (
            f"{len(rows):,} rows of {rows.shape[1]:,} columns are too many for a workbook, which "
            f"takes {MAX_SHEET_ROWS:,} rows and {MAX_SHEET_CELLS:,} cells. Save them as CSV."
        )
    for name, column in rows.items():
        if not is_numeric(column) and _longest(as_text(column)) > MAX_CELL_LENGTH:
            return (
                f"A cell in '{name}' is longer than the {MAX_CELL_LENGTH:,} characters that a "
                "workbook takes. Save the rows as CSV."
            )
    return None


def _longest(text: pa.Array) -> int:
    return pc.max(pc.utf8_length(text)).as_py() or 0


def to_xlsx(rows: pd.DataFrame, *, summary: Summary = (), progress: Progress = silent) -> bytes:
    """The rows, with plain numbers and dates like 2024-01-31 typed, and all else as text.

    A `summary` of (kind, sentence) pairs goes on a second sheet.
    """
    if why_not := unfit_for_a_sheet(rows):
        raise InputError(why_not)
    file, marks = io.BytesIO(), decimal_marks(rows)
    options = {"in_memory": True, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(file, options) as book:
        sheet, bold = book.add_worksheet("Scored rows"), book.add_format({"bold": True})
        three_places = book.add_format({"num_format": "0.000"})
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(rows), max(rows.shape[1] - 1, 0))
        writers = {
            str: sheet.write_string,
            float: sheet.write_number,
            bool: sheet.write_boolean,
            datetime: sheet.write_datetime,
        }
        for at, (name, column) in enumerate(rows.items()):
            progress(at / rows.shape[1], WRITING)
            is_result = str(name).startswith("ppu_") and name != "ppu_prediction"
            is_score = is_result and column.dtype.kind == "f"
            longest = max(len(str(name)) + 3, 0 if is_score else _longest(as_text(column)))
            width = min(longest + 2, _WIDEST_COLUMN)
            sheet.set_column(at, at, width, three_places if is_score else None)
            sheet.write_string(0, at, str(name), bold)
            for row, cell in enumerate(_sheet_cells(column, marks[at]), 1):
                if cell != "":
                    writers[type(cell)](row, at, cell)
        if summary:
            _write_summary(book, summary)
    return file.getvalue()


def _write_summary(book: xlsxwriter.Workbook, summary: Summary) -> None:
    sheet = book.add_worksheet("Summary and cautions")
    sheet.set_column(0, 0, 12, book.add_format({"bold": True, "valign": "top"}))
    sheet.set_column(1, 1, 110, book.add_format({"text_wrap": True, "valign": "top"}))
    for row, cells in enumerate(summary):
        for column, text in enumerate(cells):
            sheet.write_string(row, column, text)


def decimal_marks(rows: pd.DataFrame) -> list[str | None]:
    head = {str(at): rows.iloc[:1000, at] for at in range(rows.shape[1]) if len(rows)}
    columns, _ = parse_columns(head, rows.attrs.get("separator"))
    return [column.style.decimal for column in columns.values()] or [None] * rows.shape[1]


def _sheet_cells(column: pd.Series, decimal: str | None) -> list[str | float | bool | datetime]:
    if column.dtype.kind == "b":
        return ["" if pd.isna(cell) else bool(cell) for cell in column]
    text = as_text(column)
    cells = text.to_numpy(zero_copy_only=False)
    # Codes stay text throughout: a number would lose leading zeros, and digits after the 15th.
    if column.dtype.kind == "f" or not matches(text, r"^\s*(0\d+|\d{16,})\s*$").any():
        mark = "." if is_numeric(column) else decimal or "."
        plain = matches(text, rf"^\s*-?(0|[1-9]\d{{0,14}})(\{mark}\d+)?([eE][-+]\d\d?)?\s*$")
        digits = replace(pc.utf8_trim_whitespace(text.filter(plain)), ",", ".")
        cells[plain] = np.asarray(digits.cast(pa.float64())).tolist()
    dated = np.flatnonzero(matches(text, _ISO_DAY))
    days = pd.to_datetime(cells[dated], format="%Y-%m-%d", errors="coerce")
    safe = days >= _FIRST_SAFE_DAY
    cells[dated[safe]] = days[safe].to_pydatetime()
    return cells.tolist()
