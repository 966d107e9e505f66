"""A file, as people save it, to a frame of its cells as text."""

import os
from pathlib import Path

import pandas as pd

from ppu_core.base.errors import InputError
from ppu_core.data.tables.delimited import read_delimited
from ppu_core.data.tables.layout import find_table
from ppu_core.data.tables.limits import MAX_BYTES, check_size
from ppu_core.data.tables.wording import quoted
from ppu_core.data.tables.workbook import is_workbook, read_workbook


def read_table(source: str | os.PathLike[str] | bytes) -> pd.DataFrame:
    """Read delimited text or a workbook. Every cell is kept as text; an empty one is "".

    `attrs["notes"]` lists what was skipped or renamed, as sentences. `attrs["separator"]` is the
    file's separator, or "" for a workbook.
    """
    data = bytes(source) if isinstance(source, bytes | bytearray | memoryview) else _load(source)
    check_size(len(data))
    notes: list[str] = []
    if is_workbook(data):
        grid, separator = read_workbook(data, notes), ""
    else:
        grid, separator = read_delimited(data, notes)
    del data
    frame = find_table(grid, notes).to_pandas()
    frame.attrs = {"notes": notes, "separator": separator}
    return frame


def _load(source: str | os.PathLike[str]) -> bytes:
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
