"""Result rows to a CSV file or a workbook that is safe to open in a spreadsheet."""

import codecs
import io
import os
import uuid
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from pyarrow import csv as arrow_csv

from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, chunks, silent
from ppu_core.data.tables.cells import as_text, is_numeric, matches, replace
from ppu_core.data.tables.parsing import parse_columns

MAX_SHEET_ROWS = 1_048_575
MAX_SHEET_CELLS = 5_000_000  # A workbook is built in memory, so that no upload touches the disk.
MAX_CELL_LENGTH = 32_767
_CHUNK_CELLS, _FEWEST_CHUNK_ROWS = 500_000, 4000
_FORMULA = r"^(\s*[=＝]|\s*[-+@－＋＠]\s*\S|[\t\r])"
_SIGNED_NUMBER = r"^\s*[-+]\p{Sc}? ?[.,]?\d[\d.,' \x{a0}\x{202f}]*([eE][-+]?\d+)?[%\p{Sc}]?\s*$"
_TASK = "Writing the rows"

FilePath = str | os.PathLike[str]


def to_csv(
    rows: pd.DataFrame, *, like: pd.DataFrame | None = None, progress: Progress = silent
) -> bytes:
    """UTF-8 with a mark. Uses the semicolons and decimal commas of `like`, if it has them."""
    file = io.BytesIO()
    _write_csv(rows, file, like, progress)
    return file.getvalue()


def fits_a_sheet(rows: pd.DataFrame) -> bool:
    return len(rows) <= MAX_SHEET_ROWS and rows.size <= MAX_SHEET_CELLS


def to_xlsx(rows: pd.DataFrame, *, progress: Progress = silent) -> bytes:
    """One sheet. Plain numbers are numbers, and all else is text, so nothing is a formula."""
    if not fits_a_sheet(rows):
        raise InputError(
            f"{len(rows):,} rows of {rows.shape[1]:,} columns are too many for a workbook, which "
            f"takes {MAX_SHEET_ROWS:,} rows and {MAX_SHEET_CELLS:,} cells. Save them as CSV."
        )
    file = io.BytesIO()
    marks = _decimal_marks(rows)
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet("Scored rows"), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        writers = {str: sheet.write_string, float: sheet.write_number, bool: sheet.write_boolean}
        for at, name in enumerate(rows.columns):
            progress(at / rows.shape[1], _TASK)
            sheet.write_string(0, at, str(name), bold)
            for row, cell in enumerate(_sheet_cells(rows.iloc[:, at], marks[at]), 1):
                if cell != "":
                    writers[type(cell)](row, at, cell)
    return file.getvalue()


def check_destination(
    path: FilePath, inputs: Iterable[FilePath] = (), endings: tuple[str, ...] = (".csv", ".xlsx")
) -> Path:
    """Refuse a path that `write_rows` would refuse, before any long work."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in endings:
        raise InputError(
            f"Cannot tell what to write to '{path}'. End its name in {' or '.join(endings)}."
        )
    if not path.parent.is_dir():
        raise InputError(f"There is no folder '{path.parent}'. Create it, or choose another.")
    sources = [Path(source).expanduser() for source in inputs]
    if path.exists() and any(source.exists() and path.samefile(source) for source in sources):
        raise InputError(f"'{path}' is an input and would be overwritten. Choose another name.")
    return path


def write_rows(
    rows: pd.DataFrame,
    path: FilePath,
    *,
    inputs: Iterable[FilePath] = (),
    like: pd.DataFrame | None = None,
    progress: Progress = silent,
) -> None:
    """Write a .csv or .xlsx file, whole or not at all, and never over one of `inputs`."""
    path = check_destination(path, inputs)
    if path.suffix.lower() == ".csv":
        write_file(path, lambda file: _write_csv(rows, file, like, progress))
    else:
        write_file(path, lambda file: file.write(to_xlsx(rows, progress=progress)))


def write_file(path: Path, write: Callable[[IO[bytes]], object]) -> None:
    """Whole or not at all."""
    partial = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with partial.open("xb") as file:
            write(file)
        partial.replace(path)
    except OSError as error:
        raise InputError(
            f"Cannot write '{path}': {error.strerror}. Close it if it is open, or choose another."
        ) from error
    finally:
        partial.unlink(missing_ok=True)


def _write_csv(
    rows: pd.DataFrame, file: IO[bytes], like: pd.DataFrame | None, progress: Progress
) -> None:
    separator, decimal = ",", "."
    if like is not None and like.attrs.get("separator") == ";":
        separator, decimal = ";", "." if "." in _decimal_marks(like) else ","
    options = arrow_csv.WriteOptions(include_header=False, delimiter=separator)

    def write(columns: list[pa.Array]) -> None:
        arrow_csv.write_csv(pa.table(columns, names=[""] * len(columns)), file, options)

    file.write(codecs.BOM_UTF8)
    write([_defused(pa.array([str(name)])) for name in rows.columns])
    size = max(_FEWEST_CHUNK_ROWS, _CHUNK_CELLS // max(rows.shape[1], 1))
    for part in chunks(len(rows), size, progress, _TASK):
        write([_csv_cells(column, decimal) for _, column in rows.iloc[part].items()])


def _decimal_marks(rows: pd.DataFrame) -> list[str | None]:
    head = {str(at): rows.iloc[:1000, at] for at in range(rows.shape[1]) if len(rows)}
    columns, _ = parse_columns(head, rows.attrs.get("separator"))
    return [column.style.decimal for column in columns.values()] or [None] * rows.shape[1]


def _csv_cells(column: pd.Series, decimal: str) -> pa.Array:
    if not is_numeric(column) or isinstance(column.dtype, pd.SparseDtype):
        return _defused(as_text(column))
    numbers = pa.array(column, from_pandas=True)
    return numbers if decimal == "." else pc.replace_substring(numbers.cast(pa.string()), ".", ",")


def _defused(text: pa.Array) -> pa.Array:
    """An apostrophe before each cell that a spreadsheet would run."""
    risky = matches(text, _FORMULA).copy()
    if risky.any():
        risky[risky] = ~matches(text.filter(risky), _SIGNED_NUMBER)
    return pc.if_else(risky, pc.utf8_replace_slice(text, 0, 0, "'"), text) if risky.any() else text


def _sheet_cells(column: pd.Series, decimal: str | None) -> list[str | float | bool]:
    if column.dtype.kind == "b":
        return ["" if pd.isna(cell) else bool(cell) for cell in column]
    text = as_text(column)
    if (pc.max(pc.utf8_length(text)).as_py() or 0) > MAX_CELL_LENGTH:
        raise InputError(
            f"A cell in '{column.name}' is longer than the {MAX_CELL_LENGTH:,} characters that a "
            "workbook takes. Save the rows as CSV."
        )
    cells = text.to_numpy(zero_copy_only=False)
    # Codes stay text throughout: a number would lose leading zeros, and digits after the 15th.
    if column.dtype.kind == "f" or not matches(text, r"^\s*(0\d+|\d{16,})\s*$").any():
        mark = "." if is_numeric(column) else decimal or "."
        plain = matches(text, rf"^\s*-?(0|[1-9]\d{{0,14}})(\{mark}\d+)?([eE][-+]\d\d?)?\s*$")
        digits = replace(pc.utf8_trim_whitespace(text.filter(plain)), ",", ".")
        cells[plain] = np.asarray(digits.cast(pa.float64())).tolist()
    return cells.tolist()
