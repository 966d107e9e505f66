"""A file, as people save it, to a frame of its cells as text."""

import os
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ppu_core.base.errors import InputError
from ppu_core.base.wording import quoted
from ppu_core.tables.limits import MAX_BYTES, check_size
from ppu_core.tables.names import unique_names
from ppu_core.tables.read.archives import unpacked
from ppu_core.tables.read.decoding import as_utf8, previews
from ppu_core.tables.read.formats.delimited import note_odd_rows, read_delimited
from ppu_core.tables.read.isolated import is_parquet, is_workbook, read_isolated
from ppu_core.tables.read.layout import find_table

Source = str | os.PathLike[str] | bytes


@dataclass(frozen=True)
class Choices:
    """What a user may have to choose: a workbook's sheets, or encodings with a cell in each."""

    sheets: list[str]
    encodings: dict[str, str]


def read_table(
    source: Source, *, encoding: str | None = None, sheet: str | None = None
) -> pd.DataFrame:
    """Read delimited text, a workbook or a Parquet file, which may be zipped or gzipped.

    `source` is a path or the file's bytes. `encoding`, such as "cp1250", is for text that is not
    Unicode. `sheet` names a workbook's sheet; by default, the first that holds a table is read.

    Every cell is kept as text, and an empty one is "". `attrs["notes"]` lists what was skipped,
    renamed or assumed, as sentences. `attrs["separator"]` is the file's separator, or "" if it
    has none.

    >>> read_table("town;n\\nŁódź;007".encode("cp1250"), encoding="cp1250").iloc[0].tolist()
    ['Łódź', '007']
    """
    data = _load(source)
    if sheet is not None and not is_workbook(data):
        raise InputError(f"The file is no workbook, so it has no sheet {quoted(sheet)}.")
    if is_workbook(data) or is_parquet(data):
        return _read_typed(data, sheet)
    data, assumed = as_utf8(data, encoding)
    notes = [assumed] if assumed else []
    grid, separator, odd = read_delimited(data, notes)
    del data
    layout: list[str] = []
    table, rows, _ = find_table(grid, layout)
    note_odd_rows(odd, rows, separator, notes)
    notes += layout
    frame = table.to_pandas()
    frame.attrs = {"notes": notes, "separator": separator, "assumed_encoding": assumed}
    return frame


def reading_choices(source: Source) -> Choices:
    """The values that `sheet` and `encoding` can take for this file, if they matter."""
    data = _load(source)
    if is_workbook(data):
        return Choices(read_isolated(data, only_names=True)[1].sheets, {})
    return Choices([], {} if is_parquet(data) else previews(data))


def _read_typed(data: bytes, sheet: str | None) -> pd.DataFrame:
    grid, answer = read_isolated(data, None if sheet is None else str(sheet))
    if is_parquet(data):
        table, places = (
            grid.rename_columns(unique_names(grid.column_names)),
            range(grid.num_columns),
        )
    else:
        table, _, places = find_table(grid, answer.notes)
    frame = table.to_pandas()
    text = [name for name, at in zip(frame, places, strict=True) if at in answer.text_columns]
    frame.attrs = {"notes": answer.notes, "separator": "", "text_columns": text}
    return frame


def _load(source: Source) -> bytes:
    data = bytes(source) if isinstance(source, bytes | bytearray | memoryview) else _read(source)
    check_size(len(data))
    return unpacked(data)


def _read(source: str | os.PathLike[str]) -> bytes:
    try:
        path = Path(source).expanduser()
        check_size(path.stat().st_size)
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)  # A pipe states no size.
    except OSError as error:
        raise InputError(
            f"Cannot read {quoted(source, 200)}: {error.strerror}. Check the path."
        ) from error
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError("That is not a file. Give a file's path or its bytes.") from error
