"""Parsed columns: the compact form between a table's text and its matrices."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ppu_core.base.arrays import Bools
from ppu_core.tables.cells import TEXT

Kind = Literal["number", "date", "boolean", "category", "text", "empty"]
Rows = slice | NDArray[Any]
ALL_ROWS = slice(None)


@dataclass(frozen=True)
class Style:
    """How values are written, as far as is known.

    `minutes_first` is None except for times and durations, where it says how `12:30` is read.
    If it `is_settled`, it is a whole table's, and a part of that table cannot overrule it.
    Categories are `capitalised` if nearly all their words are, as in names.
    """

    decimal: str | None = None
    day_first: bool | None = None
    unit: str = ""
    minutes_first: bool | None = None
    is_settled: bool = False
    capitalised: bool = False


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers and dates (days since 1970) are floats, with NaN for a missing one.

    Categories and booleans are codes into `levels`, with -1 for a missing one. `clash` holds
    two cells whose units differ, if the numbers are not all on one scale.

    Free text is parsed as categories. Among the features, it becomes several columns of floats of
    the kind `text`, which are `derived_from` it.
    """

    name: str
    kind: Kind
    values: NDArray[Any]
    levels: pd.Index = field(default_factory=lambda: pd.Index([], dtype=TEXT))
    style: Style = Style()
    clash: tuple[str, str] | None = None
    derived_from: str | None = None

    @property
    def source(self) -> str:
        """The table's name for the column, which is the only one to show."""
        return self.derived_from or self.name

    @property
    def is_categorical(self) -> bool:
        return self.kind in ("boolean", "category")

    def missing(self) -> Bools:
        return self.values < 0 if self.is_categorical else np.isnan(self.values)

    def take(self, rows: NDArray[Any]) -> "Column":
        return replace(self, values=self.values[rows])

    def codes(self) -> NDArray[np.intp]:
        """Equal for equal values, and -1 for a missing one."""
        return self.values.astype(np.intp) if self.is_categorical else pd.factorize(self.values)[0]


@dataclass(frozen=True, eq=False)
class Features:
    """The columns that a model may use, and what parsing them had to assume or skip."""

    columns: tuple[Column, ...]
    n_rows: int
    notes: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[Column]:
        return iter(self.columns)

    def __getitem__(self, name: str) -> Column:
        return next(column for column in self if column.name == name)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self]

    @property
    def sources(self) -> list[str]:
        """The table's columns that these come from, each once."""
        return list(dict.fromkeys(column.source for column in self))

    def without(self, names: Collection[str]) -> "Features":
        """Without these columns, and any that are derived from them."""
        kept = (c for c in self if c.name not in names and c.source not in names)
        return replace(self, columns=tuple(kept))

    def only(self, names: Collection[str]) -> "Features":
        return replace(self, columns=tuple(column for column in self if column.name in names))

    def take(self, rows: NDArray[Any]) -> "Features":
        """These rows, in this order."""
        return replace(self, columns=tuple(column.take(rows) for column in self), n_rows=len(rows))

    def with_values(self, values: Mapping[str, NDArray[Any]]) -> "Features":
        """With other values in the named columns."""
        columns = tuple(replace(c, values=values.get(c.name, c.values)) for c in self)
        return replace(self, columns=columns)

    def with_constants(self, constants: Mapping[str, float]) -> "Features":
        """With one value throughout each of the named columns."""
        return self.with_values({n: np.full_like(self[n].values, v) for n, v in constants.items()})

    def duplicate_ids(self) -> NDArray[np.intp]:
        """One id per row, from 0, shared by rows with the same value in every column."""
        ids = np.zeros(self.n_rows, np.intp)
        for column in self:
            codes = column.codes() + 1
            ids = pd.factorize(ids * (codes.max() + 1) + codes)[0]
            if ids.max() + 1 == self.n_rows:
                break
        return ids
