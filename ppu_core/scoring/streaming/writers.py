"""Scored chunks to a file. A worker packs each chunk, and the packs are written in order."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from ppu_core.scoring.output.export import CsvStyle, Guarded
from ppu_core.scoring.output.parquet import to_arrow
from ppu_core.tables.read.chunked import Chunk
from ppu_core.tables.schema.new_tables import Schema


@dataclass(frozen=True)
class CsvWriter:
    """Writes what `ppu score` would."""

    style: CsvStyle

    def pack(self, rows: pd.DataFrame, chunk: Chunk) -> tuple[bytes, Guarded]:
        lines, guarded = self.style.lines(rows)
        if chunk.frame.index[0]:
            return lines, guarded
        header, in_header = self.style.header(rows.columns)
        return header + lines, in_header + guarded

    def write(self, file: IO[bytes], packs: Iterator[bytes]) -> None:
        file.writelines(packs)


@dataclass(frozen=True)
class ParquetWriter:
    """Keeps a Parquet file's types. The cells of any other file stay text."""

    schema: Schema

    def pack(self, rows: pd.DataFrame, chunk: Chunk) -> tuple[pa.Table, Guarded]:
        return to_arrow(rows, self.schema, chunk.typed), Guarded()

    def write(self, file: IO[bytes], packs: Iterator[pa.Table]) -> None:
        first = next(packs)
        with parquet.ParquetWriter(file, first.schema) as writer:
            writer.write_table(first)
            for table in packs:
                writer.write_table(table.cast(first.schema))


class SheetWriter:
    """Leaves the rows as they are, since a workbook is built in memory."""

    def pack(self, rows: pd.DataFrame, chunk: Chunk) -> tuple[pd.DataFrame, Guarded]:
        return rows, Guarded()


Writer = CsvWriter | ParquetWriter | SheetWriter
