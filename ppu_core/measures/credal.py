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
from ppu_core.measures.probabilities import as_members, floored, per_point, settled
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

_TIE = 1e-9


@dataclass(frozen=True, eq=False)
class Credal:
    """Each quantity is (points,), and is computed from `members` when it is first read."""

    members: np.ndarray
    loss: str

    @cached_property
    def lower(self) -> Floats:
        """The least entropy in the set. Entropy is concave, so a member has it."""
        return settled(per_point(lambda p: entropy(p, self.loss).min(axis=0), self.members))

    @cached_property
    def upper(self) -> Floats:
        """The greatest entropy in the set."""
        return settled(per_point(lambda p: _upper_entropy(p, self.loss), self.members))

    @cached_property
    def epistemic(self) -> Floats:
        """The largest divergence between two distributions in the set."""
        n_members, _, n_classes = self.members.shape
        if self.loss == "zero_one":
            return settled(per_point(_largest_regret, self.members))
        cost = max(1, n_members // n_classes // 4)
        return settled(per_point(lambda p: _largest_divergence(p, self.loss), self.members, cost))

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
        return settled(per_point(lambda p: (p @ subsets).min(axis=0) @ weights, self.members, cost))

    @property
    def total_lower(self) -> Floats:
        return self.lower + self.epistemic

    @property
    def total_upper(self) -> Floats:
        return self.upper + self.epistemic

    @property
    def by_hartley(self) -> Parts:
        """Upper Shannon entropy as (upper − Hartley) + Hartley."""
        hartley, upper = self.hartley, self._shannon.upper
        return Parts(upper, settled(upper - hartley), hartley)

    @property
    def by_entropy(self) -> Parts:
        """Upper Shannon entropy as lower + (upper − lower)."""
        lower, upper = self._shannon.lower, self._shannon.upper
        return Parts(upper, lower, settled(upper - lower))

    @cached_property
    def _shannon(self) -> "Credal":
        return self if self.loss == "log" else Credal(self.members, "log")


def credal(proba: ArrayLike, loss: str = "log") -> Credal:
    """Measures of the members' convex hull. `proba` is not copied: leave it as it is meanwhile.

    `lower` and `upper` bound the aleatoric part, and the total lies between their sums with
    `epistemic`. Hüllermeier, Destercke and Shaker, 2022; Hofman, Sale and Hüllermeier, 2024.

    >>> found = credal([[[0.9, 0.1]], [[0.4, 0.6]]], loss="zero_one")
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
    # Brier and spherical entropy both peak where the norm is least.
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
