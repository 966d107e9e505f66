"""The decomposition of log loss in a one-parameter exponential family. Thesis, proposition 15."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats
from scipy.special import expit

from ppu_core.base.arrays import Floats
from ppu_core.base.declarations import Declaration, by_name
from ppu_core.measures.decomposition import Decomposition


@dataclass(frozen=True, kw_only=True)
class Family(Declaration):
    """`log_partition` is the convex A(θ), and `distribution` SciPy's for a natural parameter θ."""

    log_partition: Callable[[Any], Any]
    distribution: Callable[[Any], Any]

    def decompose(self, members: Floats, truth: float) -> Decomposition:
        A, centre, true = self.log_partition, members.mean(), self.distribution(truth)
        # The gradient of A is the distribution's mean.
        bias = A(centre) - A(truth) - true.mean() * (centre - truth)
        return Decomposition(true.entropy(), A(members).mean() - A(centre), bias)


FAMILIES = by_name(
    Family(
        name="categorical",
        label="Categorical",
        explanation="θ is the log odds of two classes.",
        formula=r"A(\theta) = \log(1 + e^\theta)",
        log_partition=lambda theta: np.logaddexp(0, theta),
        distribution=lambda theta: stats.bernoulli(expit(theta)),
    ),
    Family(
        name="normal",
        label="Normal",
        explanation="θ is the mean, and the variance is 1.",
        formula=r"A(\theta) = \theta^2 / 2",
        log_partition=lambda theta: theta**2 / 2,
        distribution=stats.norm,
    ),
    Family(
        name="poisson",
        label="Poisson",
        explanation="θ is the logarithm of the rate.",
        formula=r"A(\theta) = e^\theta",
        log_partition=np.exp,
        distribution=lambda theta: stats.poisson(np.exp(theta)),
    ),
)
