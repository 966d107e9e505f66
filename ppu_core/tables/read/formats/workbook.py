"""A workbook's sheet to a grid of cells as text. It runs in the process that `isolated` starts."""

import io
from collections import defaultdict
from datetime import datetime
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ppu_core.base.errors import InputError
from ppu_core.base.wording import counted, listed, quoted
from ppu_core.tables.limits import MAX_WORKBOOK_CELLS, check_width

UNREADABLE = (
    "The file is not a workbook that can be read: it may be damaged, locked with a password or "
    "another kind of archive, or have stray cells far from its table. Save the table as CSV."
)

_MAX_EMPTY_COLUMNS = 20


class Book:
    """`names` are those of the visible sheets."""

    def __init__(self, data: bytes) -> None:
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self._all_names = [sheet.name for sheet in sheets]
        self.names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def read(self, name: str | None, notes: list[str]) -> tuple[pa.Table, list[int]]:
        """The cells, and the places of the columns that hold only text."""
        sheet = self._first_table(notes) if name is None else self._named(name)
        grid, is_text = _as_grid(sheet)
        kept = _without_a_wide_gap(grid, notes)
        return grid.select(kept), [at for at, place in enumerate(kept) if is_text[place]]

    def _open(self, name: str) -> CalamineSheet:
        return self._book.get_sheet_by_name(name, load_merged_cells=False)

    def _named(self, wanted: str) -> CalamineSheet:
        alike = (n for n in self._all_names if n.strip().casefold() == wanted.strip().casefold())
        if (name := next(alike, None)) is None:
            raise InputError(
                f"The workbook has no sheet {quoted(wanted)}. It has {listed(self.names, 12)}."
            )
        if (sheet := self._open(name)).height < 2:
            raise InputError(f"The sheet {quoted(name)} has no header and rows. Pick another.")
        return sheet

    def _first_table(self, notes: list[str]) -> CalamineSheet:
        for least_width in (2, 1):  # A cover sheet is one column of remarks.
            for sheet in map(self._open, self.names):
                if sheet.height >= 2 and sheet.width >= least_width:
                    if others := [name for name in self.names if name != sheet.name]:
                        notes.append(
                            f"Read the sheet {quoted(sheet.name)}, the first that holds a table. "
                            f"You can pick another: {listed(others)}."
                        )
                    return sheet
        raise InputError("No sheet of the workbook has a header and rows. Add the table to one.")


def _as_grid(sheet: CalamineSheet) -> tuple[pa.Table, list[bool]]:
    """The cells, and whether each column holds only text."""
    if sheet.height * sheet.width > MAX_WORKBOOK_CELLS:
        raise InputError(
            f"A sheet spans {sheet.height:,} rows and {sheet.width:,} columns, and the limit is "
            f"{MAX_WORKBOOK_CELLS:,} cells. Delete stray cells far from the table, or save the "
            "table as CSV."
        )
    rows, parts = sheet.iter_rows(), []
    types: dict[int, set[type]] = defaultdict(set)
    while batch := list(islice(rows, max(100, 100_000 // sheet.width))):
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
    """The columns to keep. One stray cell far to the right would otherwise add hundreds."""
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
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e18 else f"{cell:.15g}"
    return str(cell)
