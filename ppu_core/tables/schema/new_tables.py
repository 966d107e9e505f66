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
from ppu_core.tables.text.model import TextModel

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
    a new table's bare numbers can be in the same unit. `texts` turn free text into its features.
    """

    target: str
    labels: Labels
    features: tuple[Column, ...]
    profile: tuple[ColumnProfile, ...]
    texts: tuple[TextModel, ...] = ()

    @classmethod
    def of(cls, table: LabelledTable) -> "Schema":
        features = tuple(map(_without_rows, table.features))
        texts = tuple(text for text in table.texts if text.name in table.features.sources)
        return cls(table.target, table.labels.distinct(), features, table.profile, texts)

    @property
    def feature_names(self) -> list[str]:
        """For each feature, the table's column that it comes from. A text's name repeats."""
        return [column.source for column in self.features]

    def parse(self, frame: pd.DataFrame, settled: Mapping[str, Column] | None = None) -> NewTable:
        """Find the features by name, and give each the type that it had in training."""
        found = self._find_columns(frame)
        like = {
            found[column.source]: replace(column, kind="category")
            if column.derived_from
            else column
            for column in self.features
        }
        source = parse_table(frame, {**like, **(settled or {})})
        columns = {name: replace(source.columns[found[name]], name=name) for name in self._sources}
        for text in self.texts:
            columns |= {c.name: c for c in text.columns(text.values(columns[text.name]))}
        ordered = tuple(columns[column.name] for column in self.features)
        features = replace(source.features(like), columns=ordered)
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
    def _sources(self) -> list[str]:
        return list(dict.fromkeys(self.feature_names))

    @property
    def _group_names(self) -> list[str]:
        return [entry.name for entry in self.profile if entry.role == "group"]

    def _find_columns(self, frame: pd.DataFrame) -> dict[str, str]:
        """For each training column that the frame has, its name there."""
        names, wanted = list(named_columns(frame)), self._sources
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
