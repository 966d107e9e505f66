"""Cells that could not be read, counted so that the parts of a table add up."""

from typing import Any

import pandas as pd

from ppu_core.base.wording import counted, quoted

POSITION = "ppu_position"
"""The name of the index of a table's part, which holds each row's position in the whole table."""


def row_number(index: pd.Index, place: int) -> int:
    """The number, from 1, by which a message names the row at this place of a frame."""
    return int(index.get_level_values(POSITION)[place] if POSITION in index.names else place) + 1


class Unread(str):
    """The note on a column's cells that hold no number, date or time. It keeps its figures."""

    name: str
    kind: str
    n_cells: int
    cell: str
    row: int
    example: str

    def __new__(cls, name: str, kind: str, n_cells: int, cell: str, row: int) -> "Unread":
        example = f"such as {quoted(cell)} in row {row:,}"
        note = super().__new__(
            cls,
            f"In {quoted(name)}, {counted(n_cells, 'cell')} with no {kind} in it, {example}, "
            "counted as missing.",
        )
        vars(note).update(name=name, kind=kind, n_cells=n_cells, cell=cell, row=row)
        note.example = example
        return note

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.name, self.kind, self.n_cells, self.cell, self.row

    def with_later(self, other: "Unread") -> "Unread":
        """The note on these cells and on those of a later part of the table."""
        return Unread(self.name, self.kind, self.n_cells + other.n_cells, self.cell, self.row)
