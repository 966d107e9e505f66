"""Result rows as a workbook that reads well, and in which nothing is a formula."""

import io
import textwrap
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from functools import partial

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter

from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, silent
from ppu_core.scoring.output.cell_types import typed_cells
from ppu_core.tables.cells import as_text, is_numeric
from ppu_core.tables.parse.table import ParsedTable

MAX_SHEET_ROWS = 1_048_575
MAX_SHEET_CELLS = 5_000_000  # A workbook is built in memory, so that no upload touches the disk.
MAX_CELL_LENGTH = 32_767
WRITING = "Writing the rows"

Summary = Sequence[tuple[str, str]]

_WIDEST_COLUMN = 45  # Characters.
_SUMMARY_WIDTH, _LINE_HEIGHT = 110, 15
_TRUTH = '"TRUE";"TRUE";"FALSE"'  # LibreOffice would show 1 and 0.
_TIME_FORMATS = {
    date: "yyyy-mm-dd",
    datetime: "yyyy-mm-dd hh:mm:ss",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


def unfit_for_a_sheet(rows: pd.DataFrame, n_added: int = 0) -> str | None:
    """Why a workbook cannot hold the rows, with so many more columns, if it cannot."""
    width = rows.shape[1] + n_added
    if len(rows) > MAX_SHEET_ROWS or len(rows) * width > MAX_SHEET_CELLS:
        return (
            f"{len(rows):,} rows of {width:,} columns are too many for a workbook, which "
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


def to_xlsx(
    rows: pd.DataFrame,
    *,
    like: ParsedTable | None = None,
    summary: Summary = (),
    progress: Progress = silent,
) -> bytes:
    """The rows, each cell as it was in the table `like`.

    A `summary` of (kind, sentence) pairs goes on a second sheet.
    """
    if why_not := unfit_for_a_sheet(rows):
        raise InputError(why_not)
    file, source = io.BytesIO(), (like.frame if like else rows).attrs
    # The results come after the table's columns, and follow its dialect.
    decimals = decimal_separators(like) if like else []
    decimals += [like.dialect.decimal if like else None] * rows.shape[1]
    was_typed, only_text = source.get("separator") == "", set(source.get("text_columns", ()))
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet("Scored rows"), book.add_format({"bold": True})
        three_places = book.add_format({"num_format": "0.000"})
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(rows), max(rows.shape[1] - 1, 0))
        writers = {
            str: sheet.write_string,
            float: sheet.write_number,
            bool: partial(sheet.write_boolean, cell_format=book.add_format({"num_format": _TRUTH})),
        }
        for kind, pattern in _TIME_FORMATS.items():
            look = book.add_format({"num_format": pattern})
            writers[kind] = partial(sheet.write_datetime, cell_format=look)
        for at, (name, column) in enumerate(rows.items()):
            progress(at / rows.shape[1], WRITING)
            is_result = str(name).startswith("ppu_") and name != "ppu_prediction"
            is_score = is_result and column.dtype.kind == "f"
            longest = max(len(str(name)) + 3, 0 if is_score else _longest(as_text(column)))
            width = min(longest + 2, _WIDEST_COLUMN)
            sheet.set_column(at, at, width, three_places if is_score else None)
            sheet.write_string(0, at, str(name), bold)
            cells = (
                as_text(column).to_pylist()
                if name in only_text
                else typed_cells(column, decimals[at], was_typed)
            )
            for row, cell in enumerate(cells, 1):
                if cell != "":
                    writers[type(cell)](row, at, cell)
        if summary:
            _write_summary(book, summary)
    return file.getvalue()


def _write_summary(book: xlsxwriter.Workbook, summary: Summary) -> None:
    sheet = book.add_worksheet("Summary and cautions")
    sheet.set_column(0, 0, 12, book.add_format({"bold": True, "valign": "top"}))
    sheet.set_column(1, 1, _SUMMARY_WIDTH, book.add_format({"text_wrap": True, "valign": "top"}))
    for row, cells in enumerate(summary):
        sheet.set_row(row, _LINE_HEIGHT * len(textwrap.wrap(cells[1], _SUMMARY_WIDTH - 10)))
        for column, text in enumerate(cells):
            sheet.write_string(row, column, text)


def decimal_separators(table: ParsedTable) -> list[str | None]:
    """How each column writes its fractions, where that is known."""
    return [column.style.decimal for column in table.columns.values()]
