"""Finding the few rows of a file that everything is settled on.

They are the hash samples of `checked_rows`, and the first row with each way of writing a cell. A
sample could miss the one date that shows the day to come first, or the one price in dollars.
"""

from collections.abc import Hashable, Iterator
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ppu_core.base.arrays import Bools, Ints
from ppu_core.base.progress import Progress
from ppu_core.scoring.decisions.shift.samples import KEY, checked_rows, row_hashes, sampling_keys
from ppu_core.scoring.job import Job
from ppu_core.scoring.scored_table import has_label
from ppu_core.scoring.streaming.dialect import Dialect
from ppu_core.scoring.streaming.workers import map_chunks
from ppu_core.tables.cells import as_arrow, replace
from ppu_core.tables.names import match_names
from ppu_core.tables.parse.numbers import plain_decimals
from ppu_core.tables.parse.unread import POSITION
from ppu_core.tables.read.chunked import Chunk, ChunkedTable
from ppu_core.tables.schema.new_tables import NewTable

_MAX_SHAPES = 200  # Per column.
_PLAIN_ROWS = 100  # A chunk of plain decimals shows that in its first rows.
_DAY_AND_MONTH = 6  # Characters.


_Firsts = dict[Hashable, dict[Hashable, int]]  # Per column, the first position of each shape.


def survey(table: ChunkedTable, dialect: Dialect, job: Job, progress: Progress) -> pd.DataFrame:
    """The rows that settle as much as the whole file would, with the file's notes.

    Only a hash and a flag are held for each row. The rows that those select are then read again.
    """
    hashes, labelled = [], []
    firsts: _Firsts = {}
    for more_hashes, more_labelled, later in map_chunks(partial(_look_at, dialect, job), table):
        progress(0, "Reading the table")
        hashes.append(more_hashes)
        labelled.append(more_labelled)
        for name, shapes in later.items():
            known = firsts.setdefault(name, {})
            for shape, position in shapes.items():
                if len(known) < _MAX_SHAPES:
                    known.setdefault(shape, position)
    keys = sampling_keys(np.concatenate(hashes))
    sampled, _ = checked_rows(keys, np.concatenate(labelled), table.n_columns)
    rows = np.union1d(sampled, [row for shapes in firsts.values() for row in shapes.values()])
    frame = table.take(rows)
    frame.index = pd.MultiIndex.from_arrays([rows, keys[rows]], names=[POSITION, KEY])
    return frame


def _look_at(dialect: Dialect, job: Job, chunk: Chunk) -> tuple[Ints, Bools, _Firsts]:
    frame, new = chunk.frame, dialect.parse(chunk.frame)
    firsts = {
        name: dict(zip(shapes[:_MAX_SHAPES], frame.index[places].tolist(), strict=False))
        for name, places, shapes in _shapes(frame, new, dialect, job)
    }
    return row_hashes(new.features, job.random_state), has_label(new), firsts


def _shapes(
    frame: pd.DataFrame, new: NewTable, dialect: Dialect, job: Job
) -> Iterator[tuple[Hashable, Ints, list[Hashable]]]:
    """Per column, the shapes that its cells have, and the first place of each."""
    for column in new.features:  # Whether a feature counts as filled in can turn on one cell.
        blank, zero = column.missing(), column.values == 0
        kinds = {"blank": blank, "zero": zero, "filled": ~(blank | zero)}
        found = {int(rows.argmax()): kind for kind, rows in kinds.items() if rows.any()}
        yield (column.name,), np.array(list(found)), list(found.values())
    labels = match_names(filter(None, [dialect.schema.target, job.prediction]), list(frame))
    for name in [*dialect.columns, *labels.values()]:
        text, like = as_arrow(frame[name]), dialect.columns.get(name)
        if like and plain_decimals(text) is not None:
            text = text[:_PLAIN_ROWS]
        cells = text.dictionary_encode()
        places = np.unique(np.asarray(cells.indices), return_index=True)[1]
        shapes = _shape(cells.dictionary, like.kind) if like else cells.dictionary
        first = np.unique(np.asarray(shapes.dictionary_encode().indices), return_index=True)[1]
        yield name, places[first], shapes.take(first).to_pylist()


def _shape(text: pa.Array, kind: str) -> pa.Array:
    """Without what cannot tell a decimal mark, a unit or the order of a date."""
    if kind == "date":
        start = pc.utf8_slice_codeunits(pc.utf8_ltrim_whitespace(text), 0, _DAY_AND_MONTH)
        return replace(replace(start, r"\b(1[3-9]|[23]\d)\b", "day"), r"\d+", "1")
    return replace(replace(text, r"\B0|[1-9]", "1"), r"\d{4,}", "1111")
