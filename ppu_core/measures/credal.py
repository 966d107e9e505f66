"""Uncertainty of members read as a credal set: their convex hull."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import comb, log
from operator import attrgetter

import numpy as np
from numpy.typing import ArrayLike

from ppu_core.base.arrays import Floats
from ppu_core.base.declarations import Choice
from ppu_core.base.errors import InputError
from ppu_core.measures import hull
from ppu_core.measures.losses import LOSS, LOSSES, entropy
from ppu_core.measures.probabilities import as_members, floored, per_point, zero_if_negligible
from ppu_core.measures.second_order import Parts

MAX_HARTLEY_CLASSES = 12

SHANNON_PARTS = {
    "hartley": ("Hartley (epistemic)", "hartley"),
    "conflict": ("Upper − Hartley (aleatoric)", "by_hartley.aleatoric"),
    "gap": ("Upper − lower (epistemic)", "by_entropy.epistemic"),
}
_PARTS = {
    "epistemic": ("Largest divergence (epistemic)", "epistemic"),
    "lower": ("Lower entropy", "lower"),
    "upper": ("Upper entropy", "upper"),
    "total_lower": ("Total, lower bound", "total_lower"),
    "total_upper": ("Total, upper bound", "total_upper"),
} | SHANNON_PARTS
CREDAL_PART = Choice(
    "part", "Part", "epistemic", {name: label for name, (label, _) in _PARTS.items()}
)
CREDAL_LOSS = replace(LOSS, applies=lambda context: context["part"] not in SHANNON_PARTS)

_TIE = 1e-9  # Wider than rounding, since the simplex method's error builds up over its pivots.
_PAIRWISE_CHUNK_FACTOR = 4


@dataclass(frozen=True, eq=False)
class Credal:
    """The uncertainty measures of a credal set, as `credal` returns them.

    Each measure is computed when it is first read.

    Attributes
    ----------
    members : ndarray of shape (n_members, n_points, n_classes)
        The probabilities whose convex hull is the set.
    loss : str
        The loss that defines the entropy and the divergence.
    lower, upper : ndarray of shape (n_points,)
        The minimum and maximum entropy in the set, which bound the aleatoric uncertainty.
    epistemic : ndarray of shape (n_points,)
        The largest divergence between two distributions in the set.
    total_lower, total_upper : ndarray of shape (n_points,)
        Bounds on the total uncertainty: `lower` and `upper`, each plus `epistemic`.
    hartley : ndarray of shape (n_points,)
        The generalised Hartley measure of the set's size, in nats, for at most 12 classes.
    by_hartley : Parts
        The upper Shannon entropy, with `hartley` as its epistemic part, whatever the loss.
    by_entropy : Parts
        The upper Shannon entropy, with the lower one as its aleatoric part, whatever the loss.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> found = ppu.credal([[[1, 0]], [[0, 1]]])
    >>> found.hartley.round(3), found.by_hartley.aleatoric
    (array([0.693]), array([0.]))
    """

    members: np.ndarray
    loss: str

    @cached_property
    def lower(self) -> Floats:
        """The minimum entropy in the set. Entropy is concave, so a member has it."""
        return zero_if_negligible(
            per_point(lambda p: entropy(p, self.loss).min(axis=0), self.members)
        )

    @cached_property
    def upper(self) -> Floats:
        """The maximum entropy in the set."""
        return zero_if_negligible(per_point(lambda p: _upper_entropy(p, self.loss), self.members))

    @cached_property
    def epistemic(self) -> Floats:
        """The largest divergence between two distributions in the set."""
        n_members, _, n_classes = self.members.shape
        if self.loss == "zero_one":
            return zero_if_negligible(per_point(_largest_regret, self.members))
        # Every pair of members is compared, so the chunks shrink as the members grow.
        cost = max(1, n_members // n_classes // _PAIRWISE_CHUNK_FACTOR)
        return zero_if_negligible(
            per_point(lambda p: _largest_divergence(p, self.loss), self.members, cost)
        )

    @cached_property
    def hartley(self) -> Floats:
        """The generalised Hartley measure, in nats, whatever the loss."""
        n_classes = self.members.shape[2]
        if n_classes > MAX_HARTLEY_CLASSES:
            raise InputError(
                f"Generalised Hartley visits every subset of the classes, so it takes at most "
                f"{MAX_HARTLEY_CLASSES}, not {n_classes}. Merge classes, or use another measure."
            )
        subsets, weights = _hartley_terms(n_classes)
        cost = len(weights) // n_classes
        return zero_if_negligible(
            per_point(lambda p: (p @ subsets).min(axis=0) @ weights, self.members, cost)
        )

    @property
    def total_lower(self) -> Floats:
        """The lower bound on the total uncertainty: `lower` + `epistemic`."""
        return self.lower + self.epistemic

    @property
    def total_upper(self) -> Floats:
        """The upper bound on the total uncertainty: `upper` + `epistemic`."""
        return self.upper + self.epistemic

    @property
    def by_hartley(self) -> Parts:
        """Upper Shannon entropy as (upper − Hartley) + Hartley."""
        hartley, upper = self.hartley, self._shannon.upper
        return Parts(upper, zero_if_negligible(upper - hartley), hartley)

    @property
    def by_entropy(self) -> Parts:
        """Upper Shannon entropy as lower + (upper − lower)."""
        lower, upper = self._shannon.lower, self._shannon.upper
        return Parts(upper, lower, zero_if_negligible(upper - lower))

    @cached_property
    def _shannon(self) -> "Credal":
        return self if self.loss == "log" else Credal(self.members, "log")


def credal(proba: ArrayLike, loss: str = "log") -> Credal:
    """Measure the uncertainty of a credal set: all mixtures of the members' probabilities.

    With Q that set, and G and D the loss's entropy and divergence (Hüllermeier, Destercke and
    Shaker, 2022; Hofman, Sale and Hüllermeier, 2024)::

        lower = min_{p in Q} G(p)
        upper = max_{p in Q} G(p)
        epistemic = max_{p, p′ in Q} D(p, p′)
        hartley = Σ_A m(A) log |A|

    A runs over the sets of classes, and m is the Möbius inverse of their lower probability.

    Parameters
    ----------
    proba : array-like of shape (n_members, n_points, n_classes)
        Each member's class probabilities, as `Ensemble.member_proba` returns them.
        An array is not copied, so do not change it before you have read the measures.
    loss : {"log", "brier", "spherical", "zero_one"}, default="log"
        The loss that defines the entropy G: Shannon's, 1 − ‖p‖², 1 − ‖p‖ or 1 − max p.

    Returns
    -------
    Credal
        These measures and those derived from them, each computed when it is first read.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> found = ppu.credal([[[0.9, 0.1]], [[0.4, 0.6]]], loss="zero_one")
    >>> found.lower, found.upper, found.epistemic
    (array([0.1]), array([0.5]), array([0.8]))
    """
    members = as_members(proba)
    per_point(lambda p: np.empty(0), members)  # Bad values are reported now, not on first use.
    return Credal(members, LOSS.check(loss))


def credal_score(proba: ArrayLike, part: str, loss: str) -> Floats:
    return attrgetter(_PARTS[part][1])(credal(proba, loss))


def _upper_entropy(p: Floats, loss: str) -> Floats:
    if p.shape[2] == 2:
        nearest_even = np.clip(0.5, p[:, :, 1].min(axis=0), p[:, :, 1].max(axis=0))
        return entropy(np.column_stack([1 - nearest_even, nearest_even]), loss)
    by_point = p.transpose(1, 0, 2)
    if loss == "zero_one":
        return 1 - hull.game_value(by_point)
    # Brier and spherical entropy both peak where the norm is smallest.
    derivatives = hull.negative_entropy if loss == "log" else hull.half_squared_norm
    return entropy(hull.minimise_over_hull(by_point, derivatives), loss)


def _largest_divergence(p: Floats, loss: str) -> Floats:
    beliefs = floored(p) if loss == "log" else p
    expected = beliefs.transpose(1, 0, 2) @ LOSSES[loss].per_label(p).transpose(1, 2, 0)
    return (expected.max(axis=2) - expected.diagonal(axis1=1, axis2=2)).max(axis=1)


def _largest_regret(p: Floats) -> Floats:
    """Under 0/1 loss, any class that leads or ties somewhere in the hull may be the choice."""
    shortfall = p.max(axis=2, keepdims=True) - p
    regret, chosen = shortfall.max(axis=0), shortfall.min(axis=0) <= _TIE
    for label in range(p.shape[2]):
        leads = (p - p[:, :, [label]]).transpose(1, 0, 2)
        # A class that one rival beats at every member cannot lead between them either.
        in_doubt = ~chosen[:, label] & (leads.min(axis=1).max(axis=1) <= _TIE)
        chosen[in_doubt, label] = hull.game_value(leads[in_doubt]) <= _TIE
    return (regret * chosen).max(axis=1)


def _hartley_terms(n_classes: int) -> tuple[Floats, Floats]:
    """Subsets as 0/1 columns, and each one's weight.

    The Möbius inverse is linear, so Σ m(A) log|A| is a weighted sum of lower probabilities.
    """
    subsets = (np.arange(1, 2**n_classes) >> np.arange(n_classes)[:, None]) & 1
    by_size = [
        sum(
            (-1) ** k * comb(n_classes - size, k) * log(size + k)
            for k in range(n_classes - size + 1)
        )
        for size in range(1, n_classes + 1)
    ]
    return subsets.astype(np.float64), np.array(by_size)[subsets.sum(axis=0) - 1]
