"""The process that reads a workbook: its bytes in, and its table out as an Arrow stream.

Notes, or a refusal, travel as the stream's metadata.
"""

import io
import sys
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ppu_core.base.errors import InputError
from ppu_core.data.tables.limits import MAX_WORKBOOK_CELLS, check_width
from ppu_core.data.tables.wording import counted, quoted

REFUSAL = "refusal"
UNREADABLE = (
    "The file is not a workbook that can be read: it may be damaged, locked with a password or "
    "another kind of archive, or have stray cells far from its table. Save the table as CSV."
)

_MOST_EMPTY_COLUMNS = 20


def first_table(data: bytes, notes: list[str]) -> pa.Table:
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
                return _without_a_wide_gap(_as_grid(sheet), notes)
    raise InputError("No sheet of the workbook has a header and rows. Add the table to a sheet.")


def _as_grid(sheet: CalamineSheet) -> pa.Table:
    if sheet.height * sheet.width > MAX_WORKBOOK_CELLS:
        raise InputError(
            f"A sheet spans {sheet.height:,} rows and {sheet.width:,} columns, and the limit is "
            f"{MAX_WORKBOOK_CELLS:,} cells. Delete stray cells far from the table, or save the "
            "table as CSV."
        )
    rows, parts = sheet.iter_rows(), []
    while batch := list(islice(rows, max(100, 100_000 // sheet.width))):
        columns = [
            pa.array(map(_as_text, cells), pa.large_string()) for cells in zip(*batch, strict=True)
        ]
        parts.append(pa.table(columns, names=[str(position) for position in range(len(columns))]))
    return pa.concat_tables(parts)


def _without_a_wide_gap(grid: pa.Table, notes: list[str]) -> pa.Table:
    """One stray cell far to the right would otherwise add hundreds of columns."""
    used = [pc.max(column).as_py() != "" for column in grid.columns]
    if used.count(False) > _MOST_EMPTY_COLUMNS:
        notes.append(f"Skipped {counted(used.count(False), 'empty column')}.")
        grid = grid.select([place for place, filled in enumerate(used) if filled])
    check_width(grid.num_columns)
    return grid


def _as_text(cell: object) -> str:
    # A spreadsheet shows 15 digits; those after them are rounding noise.
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e18 else f"{cell:.15g}"
    return str(cell)


def main() -> None:
    notes: list[str] = []
    grid = pa.table({})
    try:
        grid = first_table(sys.stdin.buffer.read(), notes)
        said = {str(place): note for place, note in enumerate(notes)}
    except InputError as error:
        said = {REFUSAL: str(error)}
    except MemoryError:
        raise
    except BaseException:  # The reader's panics are not `Exception`s.
        said = {REFUSAL: UNREADABLE}
    grid = grid.replace_schema_metadata(said)
    with pa.ipc.new_stream(sys.stdout.buffer, grid.schema) as stream:
        stream.write_table(grid)


if __name__ == "__main__":
    main()
