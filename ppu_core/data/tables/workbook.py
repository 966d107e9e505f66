"""An Excel workbook to a grid of cells as text."""

import io
import re
import zipfile
import zlib
from itertools import islice
from typing import IO

import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ppu_core.base.errors import InputError
from ppu_core.data.tables.limits import MAX_BYTES, MAX_WORKBOOK_CELLS, check_width
from ppu_core.data.tables.wording import quoted

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_CELL_COLUMN = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]{1,9})\d""")
_CELL_ROW = re.compile(rb"""\sr\s*=\s*["'][A-Za-z]*(\d{1,18})""")
_UNREADABLE = (
    "The file is not a workbook that can be read: it may be damaged, locked with a password or "
    "another kind of archive. Save the table as .xlsx or CSV."
)


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_workbook(data: bytes, notes: list[str]) -> pa.Table:
    """The first visible sheet that holds a table."""
    try:
        if data.startswith(_ZIP):
            _check_archive(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
        for least_width in (2, 1):  # A cover sheet is one column of remarks.
            for name in names:
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                if sheet.height >= 2 and sheet.width >= least_width:
                    if len(names) > 1:
                        notes.append(
                            f"Read the sheet {quoted(sheet.name)}, the first of {len(names)} that "
                            "holds a table. To use another, move it to the front."
                        )
                    return _as_grid(sheet)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(_UNREADABLE) from error
    raise InputError("No sheet of the workbook has a header and rows. Add the table to a sheet.")


def _check_archive(data: bytes) -> None:
    """Refuse what would fill the memory, before the reader sets any aside."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(_UNREADABLE)
        unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > min(5 * MAX_BYTES, max(100 * len(data), 2**24)):
            raise InputError(
                f"The workbook unpacks to {unpacked / 2**20:,.0f} MB, far more than its size. "
                "Save the table as CSV."
            )
        for member in archive.infolist():
            with archive.open(member) as part:
                _check_range(part)


def _check_range(part: IO[bytes]) -> None:
    """The reader stores every cell up to the last one used, whatever size the sheet declares."""
    height = width = n_cells = 0
    tail = b""
    while block := part.read(2**22):
        text, tail = tail + block, block[-40:]
        columns = _CELL_COLUMN.findall(text)
        n_cells += len(columns)
        width = max([width, *map(_column_number, set(columns))])
        height = max([height, *map(int, set(_CELL_ROW.findall(text)))])
        if height * width > min(MAX_WORKBOOK_CELLS, max(50 * n_cells, 2_000_000)):
            raise InputError(
                f"A sheet spans at least {height:,} rows and {width:,} columns, too large a range "
                "to read. Delete stray cells far from the table, or save the table as CSV."
            )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))


def _as_grid(sheet: CalamineSheet) -> pa.Table:
    check_width(sheet.width)
    rows, parts = sheet.iter_rows(), []
    while batch := list(islice(rows, 100_000 // sheet.width)):
        columns = [
            pa.array(map(_as_text, cells), pa.large_string()) for cells in zip(*batch, strict=True)
        ]
        parts.append(pa.table(columns, names=[str(position) for position in range(len(columns))]))
    return pa.concat_tables(parts)


def _as_text(cell: object) -> str:
    # A spreadsheet shows 15 digits; those after them are rounding noise.
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e18 else f"{cell:.15g}"
    return str(cell)
