"""Total, aleatoric and epistemic uncertainty of members read as a second-order distribution."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ppu_core.base.arrays import Floats
from ppu_core.base.declarations import Choice
from ppu_core.measures.losses import LOSS, entropy
from ppu_core.measures.probabilities import TINY, per_point, zero_if_negligible

PART = Choice(
    "part",
    "Part",
    "epistemic",
    {name: name.title() for name in ("total", "aleatoric", "epistemic")},
)


@dataclass(frozen=True)
class Parts:
    """Total uncertainty and its two parts, as `second_order` and `wasserstein` return them.

    Attributes
    ----------
    total : ndarray of shape (n_points,)
        The uncertainty about the label, from any source.
    aleatoric : ndarray of shape (n_points,)
        The part that is due to overlapping classes, which more rows would not remove.
    epistemic : ndarray of shape (n_points,)
        The part that is due to the members' disagreement.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> parts = ppu.second_order([[[0.5, 0.5]], [[0.5, 0.5]]], loss="brier")
    >>> parts.aleatoric, parts.epistemic
    (array([0.5]), array([0.]))
    """

    total: Floats
    aleatoric: Floats
    epistemic: Floats


def second_order(proba: ArrayLike, loss: str = "log") -> Parts:
    """Split the entropy of the members' mean into an aleatoric and an epistemic part.

    With G the entropy of a proper loss (Hofman, Sale and Hüllermeier, 2024)::

        total = G(mean_m p[m])
        aleatoric = mean_m G(p[m])
        epistemic = total − aleatoric

    For log loss these are the predictive entropy, the expected entropy and the mutual information.

    Parameters
    ----------
    proba : array-like of shape (n_members, n_points, n_classes)
        Each member's class probabilities, as `Ensemble.member_proba` returns them.
    loss : {"log", "brier", "spherical", "zero_one"}, default="log"
        The loss that defines the entropy G: Shannon's, 1 − ‖p‖², 1 − ‖p‖ or 1 − max p.

    Returns
    -------
    Parts
        `total`, `aleatoric` and `epistemic`, each of shape (n_points,), in the loss's unit.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> ppu.second_order([[[1, 0]], [[0, 1]]], loss="brier")
    Parts(total=array([0.5]), aleatoric=array([0.]), epistemic=array([0.5]))
    """
    loss = LOSS.check(loss)

    def formula(p: Floats) -> Floats:
        total, aleatoric = entropy(p.mean(axis=0), loss), entropy(p, loss).mean(axis=0)
        return zero_if_negligible(np.array([total, aleatoric, total - aleatoric]))

    return Parts(*per_point(formula, proba))


def wasserstein(proba: ArrayLike) -> Parts:
    """Measure each kind of uncertainty by how far the members must move to remove it.

    These are Wasserstein distances (Sale, Bengs, Caprio and Hüllermeier, 2024)::

        total = 1 − max_c mean_m p[m, c]
        aleatoric = 1 − mean_m max_c p[m, c]
        epistemic = ½ min_r mean_m ‖p[m] − r‖₁

    The minimum is over all probability vectors r. The two parts do not add up to the total.

    Parameters
    ----------
    proba : array-like of shape (n_members, n_points, n_classes)
        Each member's class probabilities, as `Ensemble.member_proba` returns them.

    Returns
    -------
    Parts
        `total`, `aleatoric` and `epistemic`, each of shape (n_points,), from 0 to 1.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> ppu.wasserstein([[[1, 0]], [[0, 1]]])
    Parts(total=array([0.5]), aleatoric=array([0.]), epistemic=array([0.5]))
    """

    def formula(p: Floats) -> Floats:
        total, aleatoric = 1 - p.mean(axis=0).max(axis=1), 1 - p.max(axis=2).mean(axis=0)
        epistemic = np.abs(p - _median_distribution(p)).sum(axis=2).mean(axis=0) / 2
        return zero_if_negligible(np.array([total, aleatoric, epistemic]))

    return Parts(*per_point(formula, proba))


def _median_distribution(p: Floats) -> Floats:
    """The same quantile of every class, at the level where the quantiles sum to one."""
    ranked, points = np.sort(p, axis=0), np.arange(p.shape[1])
    sums = ranked.sum(axis=2)
    above = (sums < 1).sum(axis=0).clip(max=len(p) - 1)
    below = (above - 1).clip(0)
    rise = (sums[above, points] - sums[below, points]).clip(TINY)
    share = ((1 - sums[below, points]) / rise).clip(0, 1)[:, None]
    return (1 - share) * ranked[below, points] + share * ranked[above, points]
