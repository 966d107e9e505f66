"""Total, aleatoric and epistemic uncertainty of members read as a second-order distribution."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ppu_core.base.arrays import Floats
from ppu_core.base.declarations import Choice
from ppu_core.measures.losses import LOSS, entropy
from ppu_core.measures.probabilities import per_point, settled

PART = Choice(
    "part",
    "Part",
    "epistemic",
    {name: name.title() for name in ("total", "aleatoric", "epistemic")},
)


@dataclass(frozen=True)
class Parts:
    """Each is (points,)."""

    total: Floats
    aleatoric: Floats
    epistemic: Floats


def second_order(proba: ArrayLike, loss: str = "log") -> Parts:
    """By a loss's entropy G: total = G(mean p), aleatoric = mean G(p), epistemic = the rest.

    For log loss these are entropy, conditional entropy and mutual information. The other losses
    are "brier", "spherical" and "zero_one". Hofman, Sale and Hüllermeier, 2024.

    >>> second_order([[[1, 0]], [[0, 1]]], loss="brier")
    Parts(total=array([0.5]), aleatoric=array([0.]), epistemic=array([0.5]))
    """
    loss = LOSS.check(loss)

    def formula(p: Floats) -> Floats:
        total, aleatoric = entropy(p.mean(axis=0), loss), entropy(p, loss).mean(axis=0)
        return settled(np.array([total, aleatoric, total - aleatoric]))

    return Parts(*per_point(formula, proba))


def wasserstein(proba: ArrayLike) -> Parts:
    """By the transport needed to remove each kind of uncertainty. The parts do not add up.

    total = 1 − max mean p, aleatoric = 1 − mean max p, and epistemic = ½ min over distributions r
    of mean ‖p − r‖₁. Sale, Bengs, Caprio and Hüllermeier, 2024.

    >>> wasserstein([[[1, 0]], [[0, 1]]])
    Parts(total=array([0.5]), aleatoric=array([0.]), epistemic=array([0.5]))
    """

    def formula(p: Floats) -> Floats:
        total, aleatoric = 1 - p.mean(axis=0).max(axis=1), 1 - p.max(axis=2).mean(axis=0)
        epistemic = np.abs(p - _median_distribution(p)).sum(axis=2).mean(axis=0) / 2
        return settled(np.array([total, aleatoric, epistemic]))

    return Parts(*per_point(formula, proba))


def _median_distribution(p: Floats) -> Floats:
    """The same quantile of every class, at the level where the quantiles sum to one."""
    ranked, points = np.sort(p, axis=0), np.arange(p.shape[1])
    sums = ranked.sum(axis=2)
    above = (sums < 1).sum(axis=0).clip(max=len(p) - 1)
    below = (above - 1).clip(0)
    rise = (sums[above, points] - sums[below, points]).clip(1e-300)
    share = ((1 - sums[below, points]) / rise).clip(0, 1)[:, None]
    return (1 - share) * ranked[below, points] + share * ranked[above, points]
