"""Parquet files."""

from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from ppu_core.base.errors import InputError
from ppu_core.tables.limits import check_size, check_width
from ppu_core.tables.read.formats.declaration import Format, Grid

_SIGNATURE = b"PAR1"
_FIRST_PAGE_HEADER = b"\x15"
_CELLS_PER_BATCH, _MIN_BATCH_ROWS = 200_000, 100
_AS_TEXT = "Unpacked, the file"


def is_parquet(data: bytes) -> bool:
    """Look past the signature too, since a text file's first column may be called PAR1."""
    return data.startswith(_SIGNATURE + _FIRST_PAGE_HEADER) or (
        data.startswith(_SIGNATURE) and data.endswith(_SIGNATURE)
    )


def read_parquet(data: bytes) -> Grid:
    """Read every column as text, in batches, and stop once the text is over the size limit."""
    file = parquet.ParquetFile(pa.BufferReader(data))
    fields, n_rows = checked_fields(file), file.metadata.num_rows
    check_size(n_bytes := n_rows * len(fields), _AS_TEXT)  # A separator for each cell.
    parts = []
    for batch in file.iter_batches(max(_MIN_BATCH_ROWS, _CELLS_PER_BATCH // len(fields))):
        parts.append(as_grid(batch))
        columns = parts[-1].cells.columns
        n_bytes += sum(pc.sum(pc.binary_length(column)).as_py() for column in columns)
        check_size(n_bytes, _AS_TEXT)
    return replace(parts[0], cells=pa.concat_tables(part.cells for part in parts))


def stored_table(path: Path) -> pa.Table | None:
    """In its own types, a file that has been read as text already. None if it is not Parquet."""
    if not path.expanduser().is_file():  # A pipe cannot be read again.
        return None
    with path.expanduser().open("rb") as file:
        if not is_parquet(file.read(len(_SIGNATURE + _FIRST_PAGE_HEADER))):
            return None
        return parquet.ParquetFile(file).read()


def checked_fields(file: parquet.ParquetFile) -> list[pa.Field]:
    """The file's columns, unless it has too many or is empty."""
    fields = list(file.schema_arrow)
    check_width(len(fields))
    if not fields or not file.metadata.num_rows:
        raise InputError("The Parquet file has no rows. Export it again with its data.")
    return fields


def as_grid(batch: pa.RecordBatch) -> Grid:
    """Some of a file's rows, as text."""
    cells = pa.table([stored_as_text(column) for column in batch.columns], names=batch.schema.names)
    types = (getattr(field.type, "value_type", field.type) for field in batch.schema)
    text_columns = [at for at, kind in enumerate(types) if "string" in str(kind)]
    return Grid(cells, has_names=True, text_columns=text_columns)


def stored_as_text(column: pa.Array) -> pa.Array:
    kind = column.type
    if pa.types.is_boolean(kind):
        text = pc.if_else(column, "True", "False")
    elif pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        text = pc.replace_substring_regex(column.cast(pa.string()), r"\.0+(\D|$)", r"\1")
    elif (
        pa.types.is_nested(kind)
        or pa.types.is_duration(kind)
        or "binary" in str(kind)
        or isinstance(kind, pa.BaseExtensionType)
    ):
        text = pa.array(
            [None if cell is None else str(cell) for cell in column.to_pylist()], pa.string()
        )
    else:
        text = column
    return text.cast(pa.large_string()).fill_null("")


PARQUET = Format(
    recognises=is_parquet,
    read=read_parquet,
    suffixes=(".parquet",),
    isolated=True,
    unreadable="The Parquet file cannot be read: it may be damaged. Export it again, or as CSV.",
)
