"""`auto` as an ordinary classifier, for an array of numbers."""

from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.progress import Progress, portion
from ppu_core.models.resamples import Resamples
from ppu_core.models.stacked.base_models import fit_base_models
from ppu_core.models.stacked.cross_validation import CrossValidatedEnsemble, Folding
from ppu_core.models.stacked.encoded import EncodedEnsemble, TrainingSet
from ppu_core.models.stacked.stacking import Stacker
from ppu_core.tables.parse.columns import Column, Features

_MAX_STACKING_ROWS = 20_000
_STACKING_FOLDS = Folding(n_folds=3, n_repeats=1)


@dataclass(frozen=True)
class StackedMembers:
    members: EncodedEnsemble
    stacker: Stacker

    def proba(self, points: Floats) -> Floats:
        # In a fixed order, since float32 products round by where a row lies.
        rows = np.lexsort(points.T)
        base_proba = self.members.base_proba(_as_features(points), rows, self.stacker.used)
        return self.stacker.proba(base_proba)[:, rows.argsort()]


def fit_stacked(resamples: Resamples, progress: Progress) -> StackedMembers:
    """Base models per member, under one set of weights cross-validated on the first sample."""
    features, y = _as_features(resamples.X), resamples.y
    midway = _STACKING_FOLDS.n_members / (_STACKING_FOLDS.n_members + resamples.n_members)
    stacker = _fit_stacker(resamples, features, portion(progress, 0, midway))
    sets = [
        TrainingSet.of(features, y, np.random.default_rng(seed).permutation(rows), int(seed))
        for rows, seed in zip(resamples.rows, resamples.seeds, strict=True)
    ]
    progress = portion(progress, midway, 1)
    members = EncodedEnsemble.fit(fit_base_models, sets, resamples.n_classes, progress)
    return StackedMembers(members, stacker)


def _fit_stacker(resamples: Resamples, features: Features, progress: Progress) -> Stacker:
    seed = int(resamples.seeds[0])
    rng, size = np.random.default_rng(seed), min(resamples.n_rows, _MAX_STACKING_ROWS)
    is_weighted = resamples.chances is not None
    rows = rng.choice(resamples.n_rows, size, replace=is_weighted, p=resamples.chances)
    return cross_validated_stack(
        features,
        resamples.y,
        n_classes=resamples.n_classes,
        rows=rows,
        groups=np.arange(features.n_rows),
        seed=seed,
        progress=progress,
    )[1]


def cross_validated_stack(
    features: Features,
    y: Ints,
    *,
    n_classes: int,
    rows: Ints,
    groups: Ints,
    seed: int,
    progress: Progress,
) -> tuple[CrossValidatedEnsemble, Stacker]:
    """Base models for each fold of `rows`, and the weights that suit their held-out predictions."""
    folds = CrossValidatedEnsemble.fit(
        fit_base_models,
        features,
        y,
        n_classes=n_classes,
        rows=rows,
        groups=groups,
        seed=seed,
        folding=_STACKING_FOLDS,
        progress=progress,
    )
    if len(rows) > _MAX_STACKING_ROWS:
        rows = np.random.default_rng(seed).choice(rows, _MAX_STACKING_ROWS, replace=False)
    return folds, Stacker.fit(folds.held_out_base_proba(features, rows)[:, 0], y[rows])


def _as_features(X: Floats) -> Features:
    return Features(tuple(Column(str(at), "number", x) for at, x in enumerate(X.T)), len(X))
