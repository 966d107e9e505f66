"""How much retraining changes a prediction. Each takes (members, points, classes)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr

from ppu_core.base.arrays import Floats
from ppu_core.base.declarations import Number
from ppu_core.measures.probabilities import TIE, floored, per_point, zero_if_negligible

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
    """Compute the Bregman information: how much the members' probabilities disagree.

    It is the variance term of the expected log loss (Zhang, 2025, section 4.1)::

        −log Σ_c exp(mean_m log p[m, c])

    Probabilities are raised to at least exp(−16) before the logarithm.

    Parameters
    ----------
    proba : array-like of shape (n_members, n_points, n_classes)
        Each member's class probabilities, as `Ensemble.member_proba` returns them.

    Returns
    -------
    ndarray of shape (n_points,)
        The score in nats. It is zero where all members agree.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> ppu.bregman([[[0.9, 0.1]], [[0.1, 0.9]]]).round(4)
    array([0.5108])
    """

    def formula(p: Floats) -> Floats:
        geometric_mean = np.exp(np.log(floored(p)).mean(axis=0))
        return zero_if_negligible(-np.log(geometric_mean.sum(axis=1)))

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
    """Estimate the chance that retraining changes the label, from the members' votes.

    Each of M members votes for its most likely of C classes, and tied classes share the vote.
    Under a Dirichlet prior, which for two classes is a Beta prior, the chance is (Zhang, 2025,
    section 4.2)::

        1 − max_c (α + votes_c) / (Cα + M)

    Parameters
    ----------
    proba : array-like of shape (n_members, n_points, n_classes)
        Each member's class probabilities, as `Ensemble.member_proba` returns them.
    alpha : float, default=0.5
        The prior's pseudo-count α for each class, at least 0.
    threshold : float, default=0.5
        With two classes, a member votes for the second when its probability is above this
        number, from 0 to 1. With more classes it is ignored.

    Returns
    -------
    ndarray of shape (n_points,)
        A probability, at most 1 − 1/C.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> ppu.dirichlet([[[0.9, 0.1]], [[0.8, 0.2]], [[0.3, 0.7]]])
    array([0.375])
    """
    alpha, threshold = ALPHA.check(alpha), THRESHOLD.check(threshold)

    def formula(p: Floats) -> Floats:
        n_members, _, n_classes = p.shape
        return 1 - (alpha + votes(p, threshold).max(axis=1)) / (n_classes * alpha + n_members)

    return per_point(formula, proba)


def flip(proba: ArrayLike) -> Floats:
    """Estimate the chance that a new member predicts another label, from the members' margins.

    The leading class has the highest mean probability. A member's margin d is its probability of
    that class minus its highest probability of any other. With s the margins' sample standard
    deviation and T the distribution function of Student's t, the chance for M members is::

        T_{M−1}(−mean(d) / (s √(1 + 1/M)))

    Where the margins are all equal, or all ±1, it is the share of dissenting votes instead.

    Parameters
    ----------
    proba : array-like of shape (n_members, n_points, n_classes)
        Each member's class probabilities, as `Ensemble.member_proba` returns them.

    Returns
    -------
    ndarray of shape (n_points,)
        A probability, at most 1 − 1 / n_classes.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> ppu.flip([[[0.9, 0.1]], [[0.8, 0.2]], [[0.3, 0.7]]]).round(3)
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
