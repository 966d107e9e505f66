"""A flexible stand-in for the true class probabilities, fitted on the training rows alone.

It averages the log probabilities of three unlike families: draws from a Gaussian process,
bootstrapped networks, and a Gaussian mixture per class. The mixtures extrapolate best where the
features are continuous, and can be far too sure elsewhere, so they must earn their place.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ppu_core.base.arrays import Floats, Ints, Scaling
from ppu_core.base.progress import Progress, portion, silent
from ppu_core.data.folds import assign_folds
from ppu_core.models.classical.mixtures import ClassMixtures
from ppu_core.models.classifiers import CLASSIFIERS, NETWORK
from ppu_core.models.members import Members
from ppu_core.models.parallel import single_threaded_blas
from ppu_core.models.resamples import Resamples, member_seeds
from ppu_core.models.samplings import SAMPLINGS

MAX_ROWS = 10_000
_MEMBERS_PER_FAMILY = 16
_MAX_MIXTURE_ROWS, _MAX_MIXTURE_FEATURES, _MIN_MIXTURE_CLASS_ROWS = 2000, 20, 9
_N_FOLDS = 3
_TOLERATED_NATS = 0.02  # By which the mixtures' held-out log loss may exceed the networks'.
_MIN_PROBABILITY = 1e-7
_FARTHEST = 1e15  # In standard deviations. Much farther out, every mixture's density is zero.


@dataclass(frozen=True)
class ReferenceModel:
    scaling: Scaling
    families: Sequence[Members]

    @classmethod
    @single_threaded_blas
    def fit(
        cls, X: Floats, y: Ints, n_classes: int, random_state: Any, progress: Progress = silent
    ) -> "ReferenceModel":
        """`y` holds class codes. Past `MAX_ROWS`, a seeded sample stands in."""
        rng, scaling = np.random.default_rng(member_seeds(random_state, 1)), Scaling.of(X)
        rows = rng.permutation(len(y))[:MAX_ROWS]
        X, y = scaling(X[rows]), y[rows]
        # Other seeds than an ensemble with this one has, whose luck the reference would share.
        seeds = member_seeds(rng.integers(2**32), _MEMBERS_PER_FAMILY)

        def family(name: str, source: str, step: Progress) -> tuple[Members, Resamples]:
            classifier, sampling = CLASSIFIERS[name], SAMPLINGS[source]
            resamples = sampling.draw(X, y, np.arange(n_classes), seeds)
            fit = sampling.fit_for(name, classifier.fit)
            return fit(resamples, step, **classifier.options()), resamples

        draws, _ = family("gaussian_process", "posterior", portion(progress, 0, 0.3))
        networks, resamples = family(NETWORK, "bootstrap", portion(progress, 0.3, 0.7))
        progress(0.7, "Fitting the reference")
        mixtures = _competitive_mixtures(networks, resamples, rng)
        return cls(scaling, [draws, networks, *filter(None, [mixtures])])

    def family_proba(self, points: Floats) -> list[Floats]:
        """For each family, (members, points, classes)."""
        with np.errstate(over="ignore"):
            scaled = self.scaling(points).clip(-_FARTHEST, _FARTHEST)
        return [family.proba(scaled) for family in self.families]


def _competitive_mixtures(
    networks: Members, resamples: Resamples, rng: np.random.Generator
) -> ClassMixtures | None:
    X, y = resamples.X[:_MAX_MIXTURE_ROWS], resamples.y[:_MAX_MIXTURE_ROWS]
    smallest = np.bincount(y, minlength=resamples.n_classes).min()
    if X.shape[1] > _MAX_MIXTURE_FEATURES or smallest < _MIN_MIXTURE_CLASS_ROWS:
        return None
    seed, rows = int(resamples.seeds[0]), np.arange(len(y))
    mixtures, folds = ClassMixtures.fit(X, y, seed), assign_folds(rows, y, _N_FOLDS, rng)
    theirs = np.empty(len(y))
    for held in (folds == fold for fold in range(_N_FOLDS)):
        others = ClassMixtures.fit(X[~held], y[~held], seed, like=mixtures)
        theirs[held] = others.proba(X[held])[0, np.arange(held.sum()), y[held]]
    out_of_bag = np.array([~np.isin(rows, drawn) for drawn in resamples.rows])
    seen = out_of_bag.any(axis=0)
    ours = np.average(networks.proba(X)[:, rows, y][:, seen], axis=0, weights=out_of_bag[:, seen])
    excess = np.log(ours.clip(_MIN_PROBABILITY) / theirs[seen].clip(_MIN_PROBABILITY)).mean()
    return mixtures if excess <= _TOLERATED_NATS else None
