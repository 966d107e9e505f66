"""How much retraining changes a prediction. Each takes (members, points, classes)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr

from ppu_core.base.arrays import Floats
from ppu_core.base.declarations import Number
from ppu_core.measures.probabilities import TIE, floored, per_point, settled

ALPHA = Number(
    "alpha",
    "Prior α",
    0.5,
    0.0,
    5.0,
    step=0.1,
    help="Imagined votes for each class. They keep the score above zero when all members agree.",
)
THRESHOLD = Number(
    "threshold",
    "Vote threshold",
    0.5,
    0.05,
    0.95,
    step=0.05,
    maximum=1,
    help="A member votes for class 1 when its probability of class 1 is above this.",
    applies=lambda context: context["n_classes"] == 2,
)


def bregman(proba: ArrayLike) -> Floats:
    """Bregman information in nats: −log Σ_c exp(mean_m log p[m, c]). Thesis, section 4.1.

    >>> bregman([[[0.9, 0.1]], [[0.1, 0.9]]]).round(4)
    array([0.5108])
    """

    def formula(p: Floats) -> Floats:
        geometric_mean = np.exp(np.log(floored(p)).mean(axis=0))
        return settled(-np.log(geometric_mean.sum(axis=1)))

    return per_point(formula, proba)


def votes(p: Floats, threshold: float = THRESHOLD.default) -> Floats:
    """Votes per point and class, from checked probabilities. Tied classes share a vote."""
    if p.shape[2] == 2:
        p = p - np.array([1 - threshold, threshold])
    leading = p >= p.max(axis=2, keepdims=True) - TIE
    return (leading / leading.sum(axis=2, keepdims=True)).sum(axis=0)


def dirichlet(
    proba: ArrayLike, *, alpha: float = ALPHA.default, threshold: float = THRESHOLD.default
) -> Floats:
    """The chance that retraining changes the label: 1 − max_c (α + votes_c) / (Cα + M).

    Thesis, section 4.2. `threshold` counts for two classes only.

    >>> dirichlet([[[0.9, 0.1]], [[0.8, 0.2]], [[0.3, 0.7]]])
    array([0.375])
    """
    alpha, threshold = ALPHA.check(alpha), THRESHOLD.check(threshold)

    def formula(p: Floats) -> Floats:
        n_members, _, n_classes = p.shape
        return 1 - (alpha + votes(p, threshold).max(axis=1)) / (n_classes * alpha + n_members)

    return per_point(formula, proba)


def flip(proba: ArrayLike) -> Floats:
    """The chance that a new member's margin for the leading class is negative.

    A Student-t is fitted to the members' margins, each over its own strongest rival. Where those
    have no spread, or are bare votes, the share of dissenting votes says all there is to know.

    >>> flip([[[0.9, 0.1]], [[0.8, 0.2]], [[0.3, 0.7]]]).round(3)
    array([0.349])
    """

    def formula(p: Floats) -> Floats:
        n_members, n_points, n_classes = p.shape
        points, leader = np.arange(n_points), p.mean(axis=0).argmax(axis=1)
        rivals = np.where(np.arange(n_classes) == leader[:, None], 0, p).max(axis=2)
        margins = p[:, points, leader] - rivals
        spread = margins.std(axis=0, ddof=min(1, n_members - 1)) * np.sqrt(1 + 1 / n_members)
        graded = (spread > TIE) & (np.abs(margins).min(axis=0) < 1)
        chance = np.empty(n_points)
        chance[graded] = stdtr(n_members - 1, -margins.mean(axis=0)[graded] / spread[graded])
        chance[~graded] = 1 - votes(p[:, ~graded]).max(axis=1) / n_members
        return chance.clip(0, 1 - 1 / n_classes)

    return per_point(formula, proba)
