"""Other libraries' tables as pandas frames."""

from typing import Any

import pandas as pd
import pyarrow as pa

from ppu_core.base.errors import InputError
from ppu_core.tables.cells import TEXT

# pandas 2 would make a Python object of each cell of text, which takes four times the memory.
_TEXT = dict.fromkeys((pa.string(), pa.large_string(), pa.string_view()), TEXT)

# Without these, a column with a blank would become floats, and long identifiers would be rounded.
_NULLABLE = _TEXT | {
    pa.bool_(): pd.BooleanDtype(),
    pa.uint64(): pd.UInt64Dtype(),
    **dict.fromkeys((pa.int8(), pa.int16(), pa.int32(), pa.int64()), pd.Int64Dtype()),
    **dict.fromkeys((pa.uint8(), pa.uint16(), pa.uint32()), pd.Int64Dtype()),
}


def cells_frame(cells: pa.Table) -> pd.DataFrame:
    """A file's cells, with their text still held by Arrow."""
    return cells.to_pandas(types_mapper=_TEXT.get)


def as_frame(table: Any) -> pd.DataFrame:
    """A pandas frame as it is, or a copy of a polars frame or of any other Arrow table."""
    if isinstance(table, pd.DataFrame):
        return table
    refusal = InputError(
        f"The table is a {type(table).__name__}. Give a pandas, polars or Arrow table, such as "
        "read_table returns."
    )
    if not hasattr(table, "__arrow_c_stream__"):
        raise refusal
    try:
        arrow = pa.table(table)
        columns = [_decoded(column) for column in arrow.columns]
        return pa.table(columns, names=arrow.column_names).to_pandas(types_mapper=_NULLABLE.get)
    except pa.ArrowException as error:
        raise refusal from error


def _decoded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """pandas does not take the dictionaries that polars keeps its categories in."""
    if pa.types.is_dictionary(column.type):
        kind = column.type.value_type
        kind = pa.large_string() if pa.types.is_string_view(kind) else kind
        return pa.chunked_array(
            [c.dictionary.cast(kind).take(c.indices) for c in column.chunks], kind
        )
    return column
