"""Excel workbooks, in the .xlsx and the older .xls format."""

import io
import zipfile
from collections import defaultdict
from datetime import datetime
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ppu_core.base.errors import InputError
from ppu_core.base.wording import counted, listed, quoted
from ppu_core.tables.limits import MAX_BYTES, MAX_WORKBOOK_CELLS, check_width
from ppu_core.tables.read.archives import ZIP
from ppu_core.tables.read.formats.declaration import Format, Grid

_UNREADABLE = (
    "The file is not a workbook that can be read: it may be damaged, locked with a password or "
    "another kind of archive, or have stray cells far from its table. Save the table as CSV."
)

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_MAX_EMPTY_COLUMNS = 20
_MIN_SHEET_ROWS = 2  # A header and one row.
_CELLS_PER_BATCH, _MIN_BATCH_ROWS = 100_000, 100
_MAX_COMPRESSION_RATIO = 100
_ALWAYS_UNPACKED_BYTES, _MAX_UNPACKED_BYTES = 2**24, 5 * MAX_BYTES
_MAX_WHOLE_NUMBER = 1e18  # Larger ones would not fit a 64-bit integer.


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP, _OLD_EXCEL))


def list_sheets(data: bytes) -> list[str]:
    """Return the names of the visible sheets."""
    return _Book(data).names


def read_workbook(data: bytes, sheet: str | None = None) -> Grid:
    """Read the named sheet, or else the first visible one that holds a table."""
    book = _Book(data)
    notes: list[str] = []
    cells, is_text = _read_cells(book.first_table(notes) if sheet is None else book.named(sheet))
    kept = _without_a_wide_gap(cells, notes)
    text_columns = [at for at, place in enumerate(kept) if is_text[place]]
    return Grid(cells.select(kept), notes=notes, text_columns=text_columns)


def _check_archive(data: bytes) -> None:
    """Refuse a zip that is not a workbook, or is so padded that unpacking it would take long."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        sizes = {member.filename: member.file_size for member in archive.infolist()}
    if "xl/workbook.xml" not in sizes:
        raise InputError(_UNREADABLE)
    plausible = max(_MAX_COMPRESSION_RATIO * len(data), _ALWAYS_UNPACKED_BYTES)
    if (unpacked := sum(sizes.values())) > min(_MAX_UNPACKED_BYTES, plausible):
        raise InputError(
            f"The workbook unpacks to {unpacked / 2**20:,.0f} MB, far more than its size. "
            "Save the table as CSV."
        )


class _Book:
    """An open workbook. `names` lists its visible sheets."""

    def __init__(self, data: bytes) -> None:
        if data.startswith(ZIP):
            _check_archive(data)
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self._all_names = [sheet.name for sheet in sheets]
        self.names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def _open(self, name: str) -> CalamineSheet:
        return self._book.get_sheet_by_name(name, load_merged_cells=False)

    def named(self, wanted: str) -> CalamineSheet:
        alike = (n for n in self._all_names if n.strip().casefold() == wanted.strip().casefold())
        if (name := next(alike, None)) is None:
            raise InputError(
                f"The workbook has no sheet {quoted(wanted)}. It has {listed(self.names, 12)}."
            )
        if (sheet := self._open(name)).height < _MIN_SHEET_ROWS:
            raise InputError(f"The sheet {quoted(name)} has no header and rows. Pick another.")
        return sheet

    def first_table(self, notes: list[str]) -> CalamineSheet:
        for min_width in (2, 1):  # A cover sheet is one column of remarks.
            for sheet in map(self._open, self.names):
                if sheet.height >= _MIN_SHEET_ROWS and sheet.width >= min_width:
                    if others := [name for name in self.names if name != sheet.name]:
                        notes.append(
                            f"Read the sheet {quoted(sheet.name)}, the first that holds a table. "
                            f"You can pick another: {listed(others)}."
                        )
                    return sheet
        raise InputError("No sheet of the workbook has a header and rows. Add the table to one.")


def _read_cells(sheet: CalamineSheet) -> tuple[pa.Table, list[bool]]:
    """Return the sheet's cells as text, and whether each column was stored as text."""
    if sheet.height * sheet.width > MAX_WORKBOOK_CELLS:
        raise InputError(
            f"A sheet spans {sheet.height:,} rows and {sheet.width:,} columns, and the limit is "
            f"{MAX_WORKBOOK_CELLS:,} cells. Delete stray cells far from the table, or save the "
            "table as CSV."
        )
    rows, parts = sheet.iter_rows(), []
    types: dict[int, set[type]] = defaultdict(set)
    while batch := list(islice(rows, max(_MIN_BATCH_ROWS, _CELLS_PER_BATCH // sheet.width))):
        columns = []
        for place, cells in enumerate(zip(*batch, strict=True)):
            types[place].update(map(type, cells))
            columns.append(pa.array(map(cell_text, cells), pa.large_string()))
        parts.append(pa.table(columns, names=[str(position) for position in range(len(columns))]))
    grid = pa.concat_tables(parts)
    for place, name in enumerate(grid.column_names):
        if datetime in types[place]:  # The reader gives midnight as a bare date.
            timed = pc.replace_substring_regex(grid[name], r"^\d{4}-\d\d-\d\d$", r"\0 00:00:00")
            grid = grid.set_column(place, name, timed)
    return grid, [kinds == {str} for kinds in types.values()]


def _without_a_wide_gap(grid: pa.Table, notes: list[str]) -> list[int]:
    """Return the columns to keep, since a stray cell far to the right adds many empty ones."""
    kept = [place for place, column in enumerate(grid.columns) if pc.max(column).as_py() != ""]
    if (n_empty := grid.num_columns - len(kept)) > _MAX_EMPTY_COLUMNS:
        notes.append(f"Skipped {counted(n_empty, 'empty column')}.")
    else:
        kept = list(range(grid.num_columns))
    check_width(len(kept))
    return kept


def cell_text(cell: object) -> str:
    """A workbook's value as the text that stands for it in a table."""
    # A spreadsheet shows 15 digits; those after them are rounding noise.
    if isinstance(cell, float):
        return (
            str(int(cell))
            if cell.is_integer() and abs(cell) < _MAX_WHOLE_NUMBER
            else f"{cell:.15g}"
        )
    return str(cell)


WORKBOOK = Format(
    recognises=is_workbook,
    read=read_workbook,
    suffixes=(".xlsx", ".xls"),
    list_sheets=list_sheets,
    isolated=True,
    unreadable=_UNREADABLE,
)
