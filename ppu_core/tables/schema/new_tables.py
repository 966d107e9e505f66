"""A table to score, read in the terms of the labelled table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Ints
from ppu_core.base.errors import InputError
from ppu_core.base.wording import listed
from ppu_core.tables.cells import Codes, as_text
from ppu_core.tables.names import match_names, named_columns, suggestion
from ppu_core.tables.parse.columns import Column, Features
from ppu_core.tables.parse.table import ParsedTable, parse_table
from ppu_core.tables.parse.written_units import magnitudes, refuse_mixed_units
from ppu_core.tables.schema.labels import NO_LABEL, UNSEEN_LABEL, Labels
from ppu_core.tables.schema.preparing import LabelledTable, group_column_ids
from ppu_core.tables.schema.roles import ColumnProfile

_MAX_NAMED = 20
_QUANTILES, _MAX_QUANTILE_ROWS = np.linspace(0, 1, 21), 20_000


@dataclass(frozen=True, eq=False)
class NewTable:
    """`features` are named and ordered as in training.

    `labels` is None unless the table has the target column, with a label in it.
    `unknown_classes` are its labels that the training table lacks.
    """

    source: ParsedTable
    features: Features
    labels: Codes | None
    column_groups: Ints | None
    unknown_classes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Schema:
    """A labelled table without its rows: the classes, the features' types and the roles.

    In the place of its values, a feature holds a few quantiles of their sizes. Those show whether
    a new table's bare numbers can be in the same unit.
    """

    target: str
    labels: Labels
    features: tuple[Column, ...]
    profile: tuple[ColumnProfile, ...]

    @classmethod
    def of(cls, table: LabelledTable) -> "Schema":
        features = tuple(map(_without_rows, table.features))
        return cls(table.target, table.labels.distinct(), features, table.profile)

    @property
    def feature_names(self) -> list[str]:
        return [column.name for column in self.features]

    def parse(self, frame: pd.DataFrame, settled: Mapping[str, Column] | None = None) -> NewTable:
        """Find the features by name, and give each the type that it had in training."""
        found = self._find_columns(frame)
        like = {found[column.name]: column for column in self.features}
        source = parse_table(frame, like={**like, **(settled or {})})
        features = source.features(found[name] for name in self.feature_names)
        renamed = zip(features, self.feature_names, strict=True)
        features = replace(features, columns=tuple(replace(c, name=name) for c, name in renamed))
        refuse_mixed_units(features)
        group = next((found[name] for name in self._group_names if name in found), None)
        groups = None if group is None else group_column_ids(source.cells[group])
        if (labels := self.labels_in(frame)) is None:
            return NewTable(source, features, None, groups, ())
        unseen = source.cells[found[self.target]][labels == UNSEEN_LABEL]
        unknown = as_text(unseen).to_pandas().str.strip()
        distinct = tuple(unknown[~unknown.str.lower().duplicated()])
        return NewTable(source, features, labels, groups, distinct)

    def labels_in(self, frame: pd.DataFrame) -> Codes | None:
        """The frame's labels as class codes, or None if it has none."""
        if (target := self._find_columns(frame).get(self.target)) is None:
            return None
        labels = self.labels.match(named_columns(frame)[target])
        return None if (labels == NO_LABEL).all() else labels

    @property
    def _group_names(self) -> list[str]:
        return [entry.name for entry in self.profile if entry.role == "group"]

    def _find_columns(self, frame: pd.DataFrame) -> dict[str, str]:
        """For each training column that the frame has, its name there."""
        names, wanted = list(named_columns(frame)), self.feature_names
        # A column that has a training column's exact name stands in for no other.
        exact = {entry.name for entry in self.profile} & set(names)
        spare = [name for name in names if name not in exact]
        found = match_names([*wanted, self.target, *self._group_names], spare)
        found |= {name: name for name in exact}
        missing = set(wanted) - set(found)
        if absent := [entry.name for entry in self.profile if entry.name in missing]:
            raise InputError(
                f"The new table lacks the column{'s' * (len(absent) > 1)} "
                f"{listed(absent, _MAX_NAMED)}.{suggestion(absent[0], spare)} Add what is missing, "
                "or ignore it in training."
            )
        return found


def _without_rows(column: Column) -> Column:
    sizes = magnitudes(column.values) if column.kind == "number" else np.empty(0)
    sizes = sizes[:: 1 + len(sizes) // _MAX_QUANTILE_ROWS]
    return replace(column, values=np.quantile(sizes, _QUANTILES) if len(sizes) else sizes)
