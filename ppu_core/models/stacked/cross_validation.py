"""A cross-validated ensemble: one member for each fold of a repeated k-fold split."""

from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.progress import Progress
from ppu_core.data.folds import assign_folds
from ppu_core.models.stacked.encoded import EncodedEnsemble, FitBaseModels, TrainingSet
from ppu_core.tables.parse.columns import Features

# Two thirds of the rows is about what a bootstrap sees, so members vary as retrainings do.
N_FOLDS = 3
N_REPEATS = 4
N_MEMBERS = N_FOLDS * N_REPEATS
_UNUSED = -1


@dataclass(frozen=True, eq=False)
class CrossValidatedEnsemble:
    """`folds`, (repeats, rows), says which member of each repeat held a row out."""

    members: EncodedEnsemble
    folds: Ints

    @classmethod
    def fit(
        cls,
        fit: FitBaseModels,
        features: Features,
        y: Ints,
        *,
        n_classes: int,
        rows: Ints,
        groups: Ints,
        seed: int,
        n_repeats: int = N_REPEATS,
        progress: Progress,
    ) -> "CrossValidatedEnsemble":
        """Train on `rows` of the table. Rows that share an id in `groups` share their fold."""
        rng = np.random.default_rng(seed)
        folds, sets = np.full((n_repeats, features.n_rows), _UNUSED, np.int8), []
        for repeat in folds:
            repeat[rows] = assign_folds(groups[rows], y[rows], N_FOLDS, rng)
            for fold in range(N_FOLDS):
                progress(0, "Encoding the rows")
                shuffled = rng.permutation(rows[repeat[rows] != fold])
                sets.append(TrainingSet.of(features, y, shuffled, int(rng.integers(2**31))))
        return cls(EncodedEnsemble.fit(fit, sets, n_classes, progress), folds)

    def base_proba(self, features: Features, rows: Ints) -> Floats:
        """For rows that no member trained on: (base models, members, rows, classes)."""
        return self.members.base_proba(features, rows)

    def held_out_base_proba(
        self, features: Features, rows: Ints, origins: Ints | None = None
    ) -> Floats:
        """For training rows, by the members that held them out.

        The shape is (base models, repeats, rows, classes). If `features` holds altered copies of
        training rows, `origins` says which training row each of `rows` was made from.
        """
        origins = rows if origins is None else origins
        held = [repeat[origins] == fold for repeat in self.folds for fold in range(N_FOLDS)]
        # A member with no row here is asked about one anyway, which keeps the shapes known.
        asked = [rows[is_held] if is_held.any() else rows[:1] for is_held in held]
        answers = self.members.base_proba_by_member(features, asked)
        n_base_models, _, n_classes = answers[0].shape
        proba = np.empty((n_base_models, len(self.folds), n_classes, len(rows)), np.float32).mT
        for member, (is_held, answer) in enumerate(zip(held, answers, strict=True)):
            proba[:, member // N_FOLDS][:, is_held] = answer
        return proba
