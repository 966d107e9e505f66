"""Expected loss as noise + variance + bias, where the true probabilities are known."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax

from ppu_core.base.arrays import Floats, as_floats
from ppu_core.base.declarations import Choice
from ppu_core.base.errors import InputError
from ppu_core.measures.losses import LOSSES, entropy
from ppu_core.measures.probabilities import as_members, checked, floored, per_point
from ppu_core.measures.variance import bregman

DECOMPOSED_LOSS = Choice("loss", "Loss", "log", {n: LOSSES[n].label for n in ("log", "brier")})
TERMS = ("noise", "variance", "bias")


@dataclass(frozen=True)
class Decomposition:
    noise: Floats
    variance: Floats
    bias: Floats

    @property
    def total(self) -> Floats:
        """A random member's expected loss."""
        return self.noise + self.variance + self.bias

    def terms(self) -> dict[str, Floats]:
        return {name: getattr(self, name) for name in TERMS}


def decompose(proba: ArrayLike, q: ArrayLike, loss: str = "log") -> Decomposition:
    """Per point, from members (members, points, classes) and the truth `q` (points, classes).

    Log loss: H(q) + Bregman information + KL(q ‖ the members' normalised geometric mean).
    Brier: 1 − ‖q‖² + Σ_c Var p_c + ‖mean p − q‖². Thesis, chapters 3 and 4.

    >>> decompose([[[1, 0]], [[0, 1]]], [[1, 0]], loss="brier")
    Decomposition(noise=array([0.]), variance=array([0.5]), bias=array([0.5]))
    """
    members, truth, loss = as_members(proba), as_floats(q, "q"), DECOMPOSED_LOSS.check(loss)
    if truth.shape != members.shape[1:]:
        raise InputError(
            f"q must have shape {members.shape[1:]}, like a member, not {truth.shape}."
        )
    truth = checked(truth, "q")
    noise = entropy(truth, loss)
    if loss == "brier":
        variance = per_point(lambda p: p.var(axis=0).sum(axis=1), members)
        mean = per_point(lambda p: p.mean(axis=0).T, members).T
        return Decomposition(noise, variance, np.sum((mean - truth) ** 2, axis=1))
    log_centre = per_point(
        lambda p: log_softmax(np.log(floored(p)).mean(axis=0), axis=1).T, members
    )
    bias = -np.sum(truth * log_centre.T, axis=1) - noise
    return Decomposition(noise, bregman(members), bias.clip(0))
