"""Reading a user's file into a data frame of text cells. The formats are in `formats/`."""

import os
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from ppu_core.base.errors import InputError
from ppu_core.base.wording import quoted
from ppu_core.tables.limits import MAX_BYTES, check_size
from ppu_core.tables.names import unique_names
from ppu_core.tables.read.archives import unpacked
from ppu_core.tables.read.decoding import as_utf8, previews
from ppu_core.tables.read.formats.declaration import Format, Grid
from ppu_core.tables.read.formats.registry import FORMATS
from ppu_core.tables.read.frames import cells_frame
from ppu_core.tables.read.isolated import run_isolated
from ppu_core.tables.read.layout import Layout

Source = str | os.PathLike[str] | bytes
_Result = TypeVar("_Result")

_MAX_PATH_SHOWN = 200


@dataclass(frozen=True)
class Choices:
    """What a user may have to choose: a sheet, or an encoding, shown with a sample cell in it."""

    sheets: list[str]
    encodings: dict[str, str]


def read_table(
    source: Source, *, encoding: str | None = None, sheet: str | None = None
) -> pd.DataFrame:
    r"""Read a table from delimited text, an Excel workbook or a Parquet file.

    The format, the separator and the header are found from the file's contents, not from its name.
    Titles, comments, empty rows, repeated headers and totals under the table are left out. Every
    cell stays text, so that "007" keeps its zeros; `score_table` finds the numbers and dates.

    Parameters
    ----------
    source : str, path-like or bytes
        The file's path, or its contents. It may be compressed with zip, gzip, bzip2 or xz.
    encoding : str, optional
        The encoding of a text file, such as "cp1250". By default, UTF-8 and UTF-16 are recognised,
        and for other text Windows-1252 is assumed, with a note. The option is ignored if the file
        starts with a byte-order mark, or is not text.
    sheet : str, optional
        The name of a workbook's sheet, in upper or lower case. By default, the first visible sheet
        that holds a table is read.

    Returns
    -------
    pandas.DataFrame of shape (rows, columns)
        The cells as text, with "" for an empty one, under unique column names. `attrs["notes"]`
        lists what was skipped, renamed or assumed, as sentences. `attrs["separator"]` is the
        character between the file's cells, or "" if the format has none.

    Raises
    ------
    InputError
        If the file is missing, damaged or without a table, if it has over 200 MB or 2,000 columns,
        or if `encoding` or `sheet` does not fit it. The message says what to do.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> text = "Sales in May\ntown;code;sold\nŁódź;007;12\nKraków;012;30\n"
    >>> table = ppu.read_table(text.encode("cp1250"), encoding="cp1250")
    >>> table
         town code sold
    0    Łódź  007   12
    1  Kraków  012   30
    >>> table.attrs["notes"]
    ["Skipped 1 row above the table: 'Sales in May'."]
    """
    data = file_contents(source)
    file_format = format_of(data)
    if sheet is not None and not file_format.list_sheets:
        raise InputError(f"The file is no workbook, so it has no sheet {quoted(sheet)}.")
    encoding_note = None
    if file_format.is_text:
        data, encoding_note = as_utf8(data, encoding)
    options = {} if sheet is None else {"sheet": str(sheet)}
    grid = _call(file_format, file_format.read, data, **options)
    del data  # Frees the file's bytes before the frame is built.
    return _as_frame(grid, encoding_note)


def reading_choices(source: Source) -> Choices:
    """Return the values that `sheet` and `encoding` can take for this file, if they matter."""
    data = file_contents(source)
    file_format = format_of(data)
    sheets = _call(file_format, file_format.list_sheets, data) if file_format.list_sheets else []
    return Choices(sheets, previews(data) if file_format.is_text else {})


def format_of(data: bytes) -> Format:
    return next(file_format for file_format in FORMATS if file_format.recognises(data))


def _call(
    file_format: Format, function: Callable[..., _Result], data: bytes, **options: str
) -> _Result:
    if file_format.isolated:
        return run_isolated(function, data, file_format.unreadable, **options)
    return function(data, **options)


def _as_frame(grid: Grid, encoding_note: str | None) -> pd.DataFrame:
    if grid.has_names:
        table, layout = grid.cells.rename_columns(unique_names(grid.cells.column_names)), None
    else:
        layout = Layout()
        [body] = layout.bodies([grid.cells])
        table = layout.named(body)
    attrs = frame_attrs(table.column_names, grid, layout, encoding_note)
    frame = cells_frame(table)
    frame.attrs = attrs
    return frame


def frame_attrs(
    names: list[str], grid: Grid, layout: Layout | None, encoding_note: str | None
) -> dict[Hashable, Any]:
    """What `read_table` records about a file, once all its rows are read."""
    notes = [*filter(None, [encoding_note]), *grid.notes]
    if layout:
        notes += [*(grid.check_rows(layout.skipped) if grid.check_rows else ()), *layout.notes()]
    columns = layout.columns if layout else range(len(names))
    return {
        "notes": notes,
        "separator": grid.separator,
        "assumed_encoding": encoding_note,
        "text_columns": [
            name for name, at in zip(names, columns, strict=True) if at in grid.text_columns
        ],
    }


def file_contents(source: Source) -> bytes:
    """The file's bytes, unpacked if it is compressed."""
    data = bytes(source) if isinstance(source, bytes | bytearray | memoryview) else _read(source)
    check_size(len(data))
    return unpacked(data, {suffix for file_format in FORMATS for suffix in file_format.suffixes})


def _read(source: str | os.PathLike[str]) -> bytes:
    try:
        path = Path(source).expanduser()
        check_size(path.stat().st_size)
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)  # A pipe states no size.
    except OSError as error:
        raise InputError(
            f"Cannot read {quoted(source, _MAX_PATH_SHOWN)}: {error.strerror}. Check the path."
        ) from error
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError("That is not a file. Give a file's path or its bytes.") from error
