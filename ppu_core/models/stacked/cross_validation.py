"""The members that score a table: one for each fold of several separate dealings."""

from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.progress import Progress
from ppu_core.data.folds import assign_folds
from ppu_core.models.parallel import map_members
from ppu_core.models.stacked.base_models import Training, fit_table_members
from ppu_core.tables.encoding import Encoder
from ppu_core.tables.parse.columns import Features

# Two thirds of the rows is about what a bootstrap sees, so members vary as retrainings do.
N_FOLDS = 3
N_REPEATS = 4
N_MEMBERS = N_FOLDS * N_REPEATS

_MAX_ENCODED_ROWS = 100_000


@dataclass(frozen=True)
class _View:
    encoder: Encoder
    features: Features
    rows: Ints

    @property
    def categorical(self) -> Bools:
        return self.encoder.categorical

    def dense(self, most: int | None = None) -> Floats:
        return self.encoder.dense(self.features, self.rows[:most])

    def trees(self, most: int | None = None) -> Floats:
        return self.encoder.trees(self.features, self.rows[:most])


class Committee:
    """Each training row was held out by `N_REPEATS` of the members, and by their encoders."""

    def __init__(
        self,
        features: Features,
        y: Ints,
        groups: Ints,
        rows: Ints,
        n_classes: int,
        classifier: str,
        seed: int,
        progress: Progress,
    ) -> None:
        rng = np.random.default_rng(seed)
        self._folds = np.full((N_REPEATS, features.n_rows), -1, np.int8)
        trainings = []
        for folds in self._folds:
            folds[rows] = assign_folds(groups[rows], y[rows], N_FOLDS, rng)
            for fold in range(N_FOLDS):
                progress(0, "Encoding the rows")
                own = rng.permutation(rows[folds[rows] != fold])[:_MAX_ENCODED_ROWS]
                view = _View(Encoder.fit(features, own), features, own)
                trainings.append((view, Training(view, y[own], int(rng.integers(2**31)))))
        self._encoders = [view.encoder for view, _ in trainings]
        self._members = fit_table_members(
            classifier, [own for _, own in trainings], n_classes, progress
        )

    def opinions(self, features: Features, rows: Ints) -> Floats:
        """Of every member, on rows that none trained on: (parts, members, classes, rows)."""
        return np.stack(self._ask(features, [rows] * N_MEMBERS), axis=1, dtype=np.float32)

    def held_out_opinions(
        self, features: Features, rows: Ints, origins: Ints | None = None
    ) -> Floats:
        """On training rows, of members that never saw them: (parts, dealings, classes, rows).

        For altered copies of training rows, `origins` says which row each was made from.
        """
        origins = rows if origins is None else origins
        held = [folds[origins] == fold for folds in self._folds for fold in range(N_FOLDS)]
        # A member with no row here is asked about one anyway, which keeps the shapes known.
        answers = self._ask(features, [rows[own] if own.any() else rows[:1] for own in held])
        n_parts, n_classes, _ = answers[0].shape
        opinions = np.empty((n_parts, N_REPEATS, n_classes, len(rows)), np.float32)
        for member, (own, answer) in enumerate(zip(held, answers, strict=True)):
            opinions[:, member // N_FOLDS][:, :, own] = answer
        return opinions

    def _ask(self, features: Features, rows: list[Ints]) -> list[Floats]:
        def ask(member: int) -> Floats:
            return self._members[member].opinions(
                _View(self._encoders[member], features, rows[member])
            )

        return map_members(ask, range(N_MEMBERS))
