"""Asking a member about rows in which one column at a time has other labelled rows' values."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Floats, Ints
from ppu_core.models.stacked.cross_validation import CrossValidatedEnsemble
from ppu_core.models.stacked.stacking import Stacker
from ppu_core.tables.parse.columns import Column, Features

_NUMBERS_PER_CHUNK = 2**23
_MIN_PROBA = 1e-30


@dataclass(frozen=True, eq=False)
class Replacements:
    """A table column's `features` in a sample of labelled rows, in the order of their values."""

    name: str
    features: Features

    @classmethod
    def of_each_column(cls, sample: Features) -> list["Replacements"]:
        by_source: dict[str, list[Column]] = {}
        for feature in sample:
            by_source.setdefault(feature.source, []).append(feature)
        return [
            cls(name, Features(tuple(made), sample.n_rows).take(np.argsort(made[0].values)))
            for name, made in by_source.items()
        ]

    def at(self, quantiles: Floats) -> Features:
        """Even quantiles hold each level, and blanks, about as often as the sample does."""
        return self.features.take((quantiles * self.features.n_rows).astype(int))


def even_quantiles(count: int) -> Floats:
    return (np.arange(count) + 0.5) / count


@dataclass(frozen=True, eq=False)
class ExplainedMembers:
    """An ensemble's members as black boxes, each with its base models stacked."""

    ensemble: CrossValidatedEnsemble
    stacker: Stacker

    def __len__(self) -> int:
        return len(self.ensemble.members.encoders)

    def that_held_out(self, rows: Ints) -> Ints:
        """For rows of the labelled table, the members that never saw them: (repeats, rows)."""
        folds = self.ensemble.folds[:, rows].astype(np.intp)
        return folds + np.arange(len(folds))[:, None] * (len(self) // len(folds))

    def rows_per_chunk(self, features: Features, n_versions: int) -> int:
        width = len(features.columns) + 8 * len(self.stacker.offset)
        return max(1, _NUMBERS_PER_CHUNK // (width * n_versions))

    def occluded(
        self, member: int, features: Features, columns: Sequence[Replacements], quantiles: Floats
    ) -> Floats:
        """Each replacement's change in log probability: (columns, quantiles, rows, classes)."""
        shape = (1 + len(columns) * len(quantiles), features.n_rows)
        versions = features.take(np.tile(np.arange(features.n_rows), shape[0]))
        values = {feature.name: feature.values.reshape(shape) for feature in versions}
        for place, column in enumerate(columns):
            start = 1 + place * len(quantiles)
            for other in column.at(quantiles):
                values[other.name][start : start + len(quantiles)] = other.values[:, None]
        logs = np.log(self._proba(member, versions).clip(_MIN_PROBA)).reshape(*shape, -1)
        return (logs[1:] - logs[0]).reshape(len(columns), len(quantiles), *logs.shape[1:])

    def _proba(self, member: int, features: Features) -> Floats:
        rows, used = np.arange(features.n_rows), self.stacker.used
        return self.stacker.proba(self.ensemble.members.base_proba_of(member, features, rows, used))
