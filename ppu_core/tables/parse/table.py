"""A table that has been parsed, which happens once. Everything later reads it from here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ppu_core.tables.names import named_columns
from ppu_core.tables.parse.columns import Column, Features, Style
from ppu_core.tables.parse.parsing import common_style, parse_columns


@dataclass(frozen=True, eq=False)
class ParsedTable:
    """A frame, and for each of its columns the cells as given, the typed values and any notes.

    The three mappings are in the frame's order, under names that are unique and text.
    """

    frame: pd.DataFrame
    cells: Mapping[str, pd.Series]
    columns: Mapping[str, Column]
    notes: Mapping[str, list[str]]

    @property
    def names(self) -> list[str]:
        return list(self.columns)

    @property
    def separator(self) -> str | None:
        """The file's separator, "" for a file without one, and None if it was not a file."""
        return self.frame.attrs.get("separator")

    @property
    def dialect(self) -> Style:
        """The decimal separator and the order of dates that most columns have."""
        return common_style(self.columns.values())

    def features(self, names: Iterable[str]) -> Features:
        """These columns, with the notes on them."""
        columns = tuple(self.columns[name] for name in names)
        notes = tuple(note for column in columns for note in self.notes[column.name])
        return Features(columns, len(self.frame), notes)

    def filled_from(
        self, other: "ParsedTable", row: int, names: Mapping[str, str]
    ) -> "ParsedTable":
        """With some columns constant at a row of `other`. `names` maps ours to its names."""
        rows = np.full(len(self.frame), row)
        cells = {ours: other.cells[theirs].iloc[rows] for ours, theirs in names.items()}
        columns = {ours: other.columns[theirs].take(rows) for ours, theirs in names.items()}
        return replace(self, cells={**self.cells, **cells}, columns={**self.columns, **columns})


def parse_table(frame: pd.DataFrame, like: Mapping[str, Column] | None = None) -> ParsedTable:
    """Type every column of a text or typed frame. One named in `like` gets that column's kind."""
    cells = named_columns(frame)
    columns, notes = parse_columns(cells, frame.attrs.get("separator"), like)
    # A copy, so that the caller may go on changing their frame.
    return ParsedTable(frame.copy(deep=False), cells, columns, notes)
