"""The process that reads a workbook or a Parquet file: bytes in, and an Arrow stream out.

Its one argument, and the stream's metadata, are JSON.
"""

import json
import sys
from dataclasses import asdict, dataclass, field

import pyarrow as pa

from ppu_core.base.errors import InputError
from ppu_core.tables.read.formats import workbook

PARQUET = b"PAR1"
ANSWER = b"answer"


@dataclass
class Answer:
    """What goes with the cells. `text_columns` are the places of columns that hold only text."""

    notes: list[str] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)
    text_columns: list[int] = field(default_factory=list)
    refusal: str | None = None


def unreadable(data: bytes) -> str:
    if data.startswith(PARQUET):
        return "The Parquet file cannot be read: it may be damaged. Export it again, or as CSV."
    return workbook.UNREADABLE


def _read(data: bytes, answer: Answer, sheet: str | None, only_names: bool) -> pa.Table:
    if data.startswith(PARQUET):
        from ppu_core.tables.read.formats.parquet import (
            read_parquet,  # Workbooks need not wait for it.
        )

        grid, answer.text_columns = read_parquet(data)
        return grid
    book = workbook.Book(data)
    answer.sheets = book.names
    if only_names:
        return pa.table({})
    grid, answer.text_columns = book.read(sheet, answer.notes)
    return grid


def main() -> None:
    data, answer, grid = sys.stdin.buffer.read(), Answer(), pa.table({})
    try:
        grid = _read(data, answer, **json.loads(sys.argv[1]))
    except InputError as error:
        answer.refusal = str(error)
    except MemoryError:
        raise
    except BaseException:  # The workbook reader's panics are not `Exception`s.
        answer.refusal = unreadable(data)
    grid = grid.replace_schema_metadata({ANSWER: json.dumps(asdict(answer))})
    with pa.ipc.new_stream(sys.stdout.buffer, grid.schema) as stream:
        stream.write_table(grid)


if __name__ == "__main__":
    main()
