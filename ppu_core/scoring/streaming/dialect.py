"""How a file writes its values, fixed so that no chunk can read them in another way."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from ppu_core.scoring.fitted_job import FittedJob
from ppu_core.tables.names import match_names
from ppu_core.tables.parse.columns import Column
from ppu_core.tables.parse.table import ParsedTable
from ppu_core.tables.schema.new_tables import NewTable, Schema


@dataclass(frozen=True, eq=False)
class Dialect:
    """`columns` are the file's numbers and dates, by their names there and without their rows.

    The `unused` columns are not parsed, which would be slowest for identifiers.
    """

    schema: Schema
    columns: Mapping[str, Column]
    unused: Collection[str]

    @classmethod
    def expected(cls, fitted: FittedJob, names: list[str]) -> "Dialect":
        """The labelled table's, for a file with these column names."""
        features = fitted.model.schema.features
        found = match_names([column.name for column in features], names)
        return cls._of(fitted, {found[c.name]: c for c in features if c.name in found})

    @classmethod
    def found(cls, fitted: FittedJob, sample: ParsedTable) -> "Dialect":
        """The one that a sample of the file was read in."""
        used = match_names(
            [*fitted.model.schema.feature_names, *fitted.model.job.probabilities.values()],
            sample.names,
        )
        return cls._of(fitted, {name: sample.columns[name] for name in used.values()})

    @classmethod
    def _of(cls, fitted: FittedJob, columns: Mapping[str, Column]) -> "Dialect":
        schema = fitted.model.schema
        settled = {
            name: replace(c, values=c.values[:0].copy(), style=replace(c.style, is_settled=True))
            for name, c in columns.items()
            if c.kind in ("number", "date")
        }
        unused = [entry.name for entry in schema.profile if entry.role == "left out"]
        # Another model may take any column.
        return cls(schema, settled, () if fitted.training.external_model else unused)

    def parse(self, frame: pd.DataFrame) -> NewTable:
        new = self.schema.parse(
            frame.drop(columns=list(self.unused), errors="ignore"), self.columns
        )
        return replace(new, source=replace(new.source, frame=frame))

    def corrected(self, found: "Dialect") -> "Dialect | None":
        """With the styles that were `found`, or None if they read every cell as this one does."""
        columns = {name: found.columns.get(name, ours) for name, ours in self.columns.items()}
        is_same = all(
            _choices(ours) == _choices(columns[name]) for name, ours in self.columns.items()
        )
        return None if is_same else replace(self, columns=columns)


def _choices(column: Column) -> tuple[bool, bool, str]:
    return column.style.decimal == ",", bool(column.style.day_first), column.style.unit
