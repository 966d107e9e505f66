"""Members that each see a table through an encoder of their own.

No statistic of a held-out row can then reach a member, not even a column's mean.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.progress import Progress
from ppu_core.models.members import Members
from ppu_core.models.parallel import map_members
from ppu_core.tables.encoding import Encoder
from ppu_core.tables.parse.columns import Features

_MAX_TRAINING_ROWS = 100_000  # Per member.


@dataclass(frozen=True)
class EncodedRows:
    """Some rows as one member sees them. With `max_rows`, only the first so many are encoded."""

    encoder: Encoder
    features: Features
    rows: Ints

    def dense(self, max_rows: int | None = None) -> Floats:
        return self.encoder.dense(self.features, self.rows[:max_rows])

    def trees(self, max_rows: int | None = None) -> Floats:
        return self.encoder.trees(self.features, self.rows[:max_rows])

    @property
    def categorical(self) -> Bools:
        return self.encoder.categorical


@dataclass(frozen=True)
class TrainingSet:
    """One member's rows, in random order, with their labels and its seed."""

    X: EncodedRows
    y: Ints
    seed: int

    @classmethod
    def of(cls, features: Features, y: Ints, rows: Ints, seed: int) -> "TrainingSet":
        rows = rows[:_MAX_TRAINING_ROWS]
        return cls(EncodedRows(Encoder.fit(features, rows), features, rows), y[rows], seed)


FitBaseModels = Callable[[Sequence[TrainingSet], int, Progress], Sequence[Members]]
"""From training sets and the number of classes, each set's base models.

They take `EncodedRows`, and give (base models, rows, classes) as any `Members` do. Where
there are several, `proba` also takes `used`, which marks those that must be run.
"""


@dataclass(frozen=True, eq=False)
class EncodedEnsemble:
    """For each member, an encoder and its base models. It keeps none of the training rows."""

    encoders: Sequence[Encoder]
    base_models: Sequence[Members]

    @classmethod
    def fit(
        cls, fit: FitBaseModels, sets: Sequence[TrainingSet], n_classes: int, progress: Progress
    ) -> "EncodedEnsemble":
        return cls([training.X.encoder for training in sets], fit(sets, n_classes, progress))

    def base_proba(self, features: Features, rows: Ints, used: Bools | None = None) -> Floats:
        """(base models, members, rows, classes). Those not `used` may hold any probabilities."""
        each = self.base_proba_by_member(features, [rows] * len(self.encoders), used)
        # The rows stay contiguous in memory, so that sums over a few classes vectorise.
        return np.stack([proba.mT for proba in each], axis=1, dtype=np.float32).mT

    def base_proba_by_member(
        self, features: Features, rows: Sequence[Ints], used: Bools | None = None
    ) -> list[Floats]:
        """For each member, (base models, rows, classes) on its entry of `rows`."""
        return map_members(
            lambda member: self.base_proba_of(member, features, rows[member], used),
            range(len(self.encoders)),
        )

    def base_proba_of(
        self, member: int, features: Features, rows: Ints, used: Bools | None = None
    ) -> Floats:
        """One member's (base models, rows, classes)."""
        # A lone base model has nothing to skip, and takes no such option.
        options = {} if used is None or len(used) == 1 else {"used": used}
        encoded = EncodedRows(self.encoders[member], features, rows)
        return self.base_models[member].proba(encoded, **options)
