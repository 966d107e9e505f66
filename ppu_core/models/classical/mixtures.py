"""Mixture discriminant analysis (Hastie and Tibshirani, 1996): a Gaussian mixture per class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax
from sklearn.mixture import GaussianMixture

from ppu_core.base.arrays import Floats, Ints

_COMPONENTS = (1, 2, 3, 4, 6, 8)
_ROWS_PER_COMPONENT = 5
_MIN_VARIANCE = 1e-3  # For standardised features.


@dataclass(frozen=True)
class ClassMixtures:
    """One member. The components of a class share their covariance."""

    mixtures: Sequence[GaussianMixture]
    log_shares: Floats

    @classmethod
    def fit(
        cls, X: Floats, y: Ints, seed: int, like: "ClassMixtures | None" = None
    ) -> "ClassMixtures":
        """Each class needs two rows. It gets as many components as in `like`, or else by AIC."""
        counts, mixtures = np.bincount(y), []
        for label, count in enumerate(counts):
            sizes = (
                [like.mixtures[label].n_components]
                if like
                else [k for k in _COMPONENTS if k == 1 or k * _ROWS_PER_COMPONENT <= count]
            )
            mixtures.append(_best_mixture(X[y == label], sizes, seed))
        return cls(mixtures, np.log(counts / len(y)))

    def proba(self, points: Floats) -> Floats:
        densities = np.array([mixture.score_samples(points) for mixture in self.mixtures])
        return softmax(densities + self.log_shares[:, None], axis=0).T[None]


def _best_mixture(X: Floats, sizes: Sequence[int], seed: int) -> GaussianMixture:
    n_distinct = len(np.unique(X, axis=0))
    fits = [
        GaussianMixture(
            size, covariance_type="tied", reg_covar=_MIN_VARIANCE, random_state=seed
        ).fit(X)
        for size in sorted({min(size, n_distinct) for size in sizes})
    ]
    return min(fits, key=lambda mixture: mixture.aic(X))
