"""Result rows as Parquet, in which a Parquet input keeps its types and other cells stay text."""

from contextlib import suppress
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from ppu_core.scoring.output.export import write_file
from ppu_core.tables.cells import TEXT
from ppu_core.tables.names import match_names
from ppu_core.tables.read.formats.parquet import stored_as_text
from ppu_core.tables.schema.new_tables import Schema

_PREDICTION = "ppu_prediction"
_PLAIN_TYPES = (pa.int64(), pa.float64(), pa.bool_())


def to_arrow(
    rows: pd.DataFrame, schema: Schema, typed: pa.Table | pa.RecordBatch | None
) -> pa.Table:
    """`typed` holds the same rows as their Parquet file stores them, if they came from one."""
    columns = [] if typed is None else typed.columns
    columns += [pa.array(column) for _, column in rows.iloc[:, len(columns) :].items()]
    table = pa.table(columns, names=list(rows.columns))
    if schema.labels.classes.dtype != TEXT:
        return table
    # A model that was fitted on a file knows its classes only as text.
    target = match_names([schema.target], table.column_names).get(schema.target)
    wanted = (table[target].type,) if target else ()
    kind = _type_that_spells(schema.labels.classes.tolist(), (*wanted, *_PLAIN_TYPES))
    place = table.column_names.index(_PREDICTION)
    return table.set_column(place, _PREDICTION, table[_PREDICTION].cast(kind))


def write_parquet(rows: pd.DataFrame, path: Path, schema: Schema, typed: pa.Table | None) -> None:
    """Whole or not at all."""
    write_file(path, lambda file: parquet.write_table(to_arrow(rows, schema, typed), file))


def _type_that_spells(classes: list[str], kinds: tuple[pa.DataType, ...]) -> pa.DataType:
    """The first of `kinds` in which every class reads back the same, which `007` would not."""
    for kind in kinds:
        kind = getattr(kind, "value_type", kind)  # Of a category, the type of its values.
        with suppress(pa.ArrowException):
            if stored_as_text(pa.array(classes).cast(kind)).to_pylist() == classes:
                return kind
    return pa.large_string()
