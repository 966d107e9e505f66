"""A cross-validated ensemble: one member for each fold of a repeated k-fold split."""

from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.progress import Progress
from ppu_core.data.folds import assign_folds
from ppu_core.models.stacked.encoded import EncodedEnsemble, FitBaseModels, TrainingSet
from ppu_core.tables.parse.columns import Features

_UNUSED = -1


@dataclass(frozen=True)
class Folding:
    """How the rows are split among the members, and how the members' answers are pooled.

    When all members answer, the `n_trimmed` highest and lowest of each probability are left out.
    """

    n_folds: int
    n_repeats: int
    n_trimmed: int = 0

    @property
    def n_members(self) -> int:
        return self.n_folds * self.n_repeats

    def pool(self, base_proba: Floats) -> Floats:
        """From (base models, members, rows, classes) to (base models, rows, classes)."""
        if not self.n_trimmed or base_proba.shape[1] < self.n_members:
            return base_proba.mean(axis=1)
        ordered = np.sort(base_proba.mT, axis=1)
        return ordered[:, self.n_trimmed : -self.n_trimmed].mean(axis=1).mT

    def one_per_repeat(self, members: Floats) -> Floats:
        """As many of (members, rows, classes) as hold out a training row."""
        return members[:: self.n_folds] if len(members) == self.n_members else members


# Two thirds of the rows is about what a bootstrap sees, so members vary as retrainings do.
THREE_FOLDS = Folding(n_folds=3, n_repeats=4)
# Five sixths make better members where rows are scarce. Two of them miss any one training row,
# and trimming two keeps those from blurring what the other ten learned from it.
SIX_FOLDS = Folding(n_folds=6, n_repeats=2, n_trimmed=2)


@dataclass(frozen=True, eq=False)
class CrossValidatedEnsemble:
    """`folds`, (repeats, rows), says which member of each repeat held a row out."""

    members: EncodedEnsemble
    folds: Ints
    folding: Folding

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
        folding: Folding,
        progress: Progress,
    ) -> "CrossValidatedEnsemble":
        """Train on `rows` of the table. Rows that share an id in `groups` share their fold."""
        rng = np.random.default_rng(seed)
        folds, sets = np.full((folding.n_repeats, features.n_rows), _UNUSED, np.int8), []
        for repeat in folds:
            repeat[rows] = assign_folds(groups[rows], y[rows], folding.n_folds, rng)
            for fold in range(folding.n_folds):
                progress(0, "Encoding the rows")
                shuffled = rng.permutation(rows[repeat[rows] != fold])
                sets.append(TrainingSet.of(features, y, shuffled, int(rng.integers(2**31))))
        return cls(EncodedEnsemble.fit(fit, sets, n_classes, progress), folds, folding)

    def base_proba(self, features: Features, rows: Ints, used: Bools | None = None) -> Floats:
        """For rows that no member trained on: (base models, members, rows, classes)."""
        return self.members.base_proba(features, rows, used)

    def held_out_base_proba(
        self, features: Features, rows: Ints, origins: Ints | None = None
    ) -> Floats:
        """For training rows, by the members that held them out.

        The shape is (base models, repeats, rows, classes). If `features` holds altered copies of
        training rows, `origins` says which training row each of `rows` was made from.
        """
        origins = rows if origins is None else origins
        n_folds = self.folding.n_folds
        held = [repeat[origins] == fold for repeat in self.folds for fold in range(n_folds)]
        # A member with no row here is asked about one anyway, which keeps the shapes known.
        asked = [rows[is_held] if is_held.any() else rows[:1] for is_held in held]
        answers = self.members.base_proba_by_member(features, asked)
        n_base_models, _, n_classes = answers[0].shape
        proba = np.empty((n_base_models, len(self.folds), n_classes, len(rows)), np.float32).mT
        for member, (is_held, answer) in enumerate(zip(held, answers, strict=True)):
            proba[:, member // n_folds][:, is_held] = answer
        return proba
