"""Reading a file of any size chunk by chunk, with the same result as `read_table`."""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from ppu_core.base.arrays import Ints
from ppu_core.base.errors import InputError
from ppu_core.base.progress import chunks
from ppu_core.tables.names import unique_names
from ppu_core.tables.parse.unread import POSITION
from ppu_core.tables.read.archives import ZIP, refusing_damage, stream_opener
from ppu_core.tables.read.decoding import choose_encoding, decoded
from ppu_core.tables.read.formats.declaration import Format
from ppu_core.tables.read.formats.delimited import DELIMITED, Splitter
from ppu_core.tables.read.formats.parquet import PARQUET, as_grid, checked_fields
from ppu_core.tables.read.frames import cells_frame
from ppu_core.tables.read.layout import Layout
from ppu_core.tables.read.reading import format_of, frame_attrs, read_table

_BLOCK_BYTES, _HEAD_BYTES = 2**23, 2**20
_MAX_ROW_BYTES = 2**25  # A longer row stems from a quote that is never closed.
_CELLS_PER_CHUNK = 800_000
_PARQUET_BUFFER_BYTES = 2**18


@dataclass(frozen=True, eq=False)
class Chunk:
    """Consecutive rows as text, indexed by their positions, and as `typed` in a Parquet file."""

    frame: pd.DataFrame
    typed: pa.RecordBatch | None = None


class ChunkedTable:
    """A file whose chunks can be read any number of times.

    Delimited text, which may be compressed with gzip, bzip2 or xz, and Parquet are streamed.
    Workbooks, zip archives and pipes are held in memory. After one pass, `attrs` are those that
    `read_table` gives, and the size is known. Only in that first pass can a chunk lack a column,
    if a later row has more cells than the header.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        encoding: str | None = None,
        sheet: str | None = None,
        chunk_rows: int | None = None,
    ) -> None:
        self._path, self._chunk_rows = Path(path).expanduser(), chunk_rows
        self.attrs: dict[Hashable, Any] = {}
        self.n_rows = self.n_columns = 0
        self._layout: Layout | None = None
        self._whole: pd.DataFrame | None = None
        self._opener: Callable[..., Any] = open
        self._format: Format | None = None
        if sheet is None and os.access(self._path, os.R_OK) and self._path.is_file():
            self._opener = stream_opener(next(self._bytes(), b"")) or open
            if (head := next(self._bytes(), ZIP)) and not head.startswith(ZIP):
                self._format = format_of(head)
        if self._format is DELIMITED:
            self._encoding, self._encoding_note = choose_encoding(self._bytes(), encoding)
        elif self._format is not PARQUET or self._opener is not open:
            self._whole = read_table(path, encoding=encoding, sheet=sheet)
            self.attrs = self._whole.attrs

    def __iter__(self) -> Iterator[Chunk]:
        if self._whole is not None:
            found = self._cut(self._whole, self.attrs["separator"])
        elif self._format is DELIMITED:
            found = self._from_text()
        else:
            found = (Chunk(self._as_text(batch), batch) for batch in self._batches())
        start = 0
        for chunk in found:
            chunk.frame.index = pd.RangeIndex(start, start + len(chunk.frame), name=POSITION)
            start += len(chunk.frame)
            yield chunk
        self.n_rows, self.n_columns = start, chunk.frame.shape[1]

    def take(self, rows: Ints) -> pd.DataFrame:
        """The same as `read_table(...).iloc[rows]` for rising `rows`, after a first pass."""
        parts, start = [], 0
        is_typed = self._whole is None and self._format is PARQUET
        for part in self._batches() if is_typed else (chunk.frame for chunk in self):
            first, last = np.searchsorted(rows, [start, start + len(part)])
            taken, start = part.take(rows[first:last] - start), start + len(part)
            parts.append(self._as_text(taken) if is_typed else taken)
        frame = pd.concat(parts).set_axis(pd.Index(rows, name=POSITION))
        frame.attrs = self.attrs
        return frame

    def _size(self, n_columns: int) -> int:
        return self._chunk_rows or _CELLS_PER_CHUNK // n_columns

    def _cut(self, frame: pd.DataFrame, separator: str) -> Iterator[Chunk]:
        """Into chunks of equal size, so that they keep the workers equally busy."""
        count = -(-len(frame) // self._size(frame.shape[1]))
        for rows in chunks(len(frame), -(-len(frame) // max(count, 1))):
            part = frame.iloc[rows]
            part.attrs = {"separator": separator}
            yield Chunk(part)

    def _bytes(self) -> Iterator[bytes]:
        with refusing_damage(), self._opener(self._path, "rb") as file:
            while block := file.read(_BLOCK_BYTES):
                yield block

    def _cells(self, splitter: Splitter) -> Iterator[pa.Table]:
        blocks, data = decoded(self._bytes(), self._encoding), b""
        while len(data) < _HEAD_BYTES and (block := next(blocks, b"")):
            data += block
        data = splitter.sniff(data)
        for block in chain(blocks, [b""]):
            end = splitter.whole_rows(data) if block else len(data)
            if data[:end].strip():
                yield splitter.split(data[:end])
            elif len(data) > _MAX_ROW_BYTES:
                splitter.split(data)  # It names the row, if it can.
                raise InputError(
                    f'A row is longer than {_MAX_ROW_BYTES // 2**20} MB; a quote (") may be never '
                    "closed. Close or remove it."
                )
            data = data[end:] + block

    def _from_text(self) -> Iterator[Chunk]:
        splitter, layout = Splitter(), Layout(lambda: self._cells(Splitter()))
        for body in layout.bodies(self._cells(splitter)):
            table, grid = (self._layout or layout).named(body), splitter.grid(body)
            yield from self._cut(cells_frame(table), grid.separator)
        self._layout = layout
        self.attrs = frame_attrs(table.column_names, grid, layout, self._encoding_note)

    def _as_text(self, batch: pa.RecordBatch) -> pd.DataFrame:
        grid, names = as_grid(batch), unique_names(batch.schema.names)
        self.attrs = frame_attrs(names, grid, None, None)
        frame = cells_frame(grid.cells.rename_columns(names))
        frame.attrs = {"separator": grid.separator}
        return frame

    def _batches(self) -> Iterable[pa.RecordBatch]:
        try:
            # With a buffer, a row group is not read all at once.
            with parquet.ParquetFile(
                self._path, buffer_size=_PARQUET_BUFFER_BYTES, pre_buffer=False
            ) as file:
                yield from file.iter_batches(self._size(len(checked_fields(file))))
        except (pa.ArrowException, OSError) as error:
            raise InputError(PARQUET.unreadable) from error
