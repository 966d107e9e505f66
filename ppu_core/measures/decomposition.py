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
    """A random member's expected loss in three terms, as `decompose` returns it.

    Attributes
    ----------
    noise : ndarray of shape (n_points,)
        The loss that even the true probabilities would have.
    variance : ndarray of shape (n_points,)
        The loss that is due to the members' disagreement.
    bias : ndarray of shape (n_points,)
        The loss that is due to the members' central prediction being wrong.
    total : ndarray of shape (n_points,)
        The sum of the three.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> ppu.decompose([[[1, 0]], [[0, 1]]], [[1, 0]], loss="brier").total
    array([1.])
    """

    noise: Floats
    variance: Floats
    bias: Floats

    @property
    def total(self) -> Floats:
        """A random member's expected loss."""
        return self.noise + self.variance + self.bias

    def terms(self) -> dict[str, Floats]:
        """Return the three terms by name.

        Returns
        -------
        dict of str to ndarray of shape (n_points,)
            The noise, the variance and the bias, in that order.

        Examples
        --------
        >>> import ppu_core as ppu
        >>> ppu.decompose([[[1, 0]]], [[0, 1]], loss="brier").terms()
        {'noise': array([0.]), 'variance': array([0.]), 'bias': array([2.])}
        """
        return {name: getattr(self, name) for name in TERMS}


def decompose(proba: ArrayLike, q: ArrayLike, loss: str = "log") -> Decomposition:
    """Split the expected loss into noise, variance and bias, given the true probabilities.

    With H the entropy and g the members' normalised geometric mean, the three terms are (Zhang,
    2025, chapters 3 and 4)::

        log loss:    H(q)      +  bregman(p)          +  KL(q ‖ g)
        Brier loss:  1 − ‖q‖²  +  Σ_c Var_m p[m, c]  +  ‖mean_m p[m] − q‖²

    Parameters
    ----------
    proba : array-like of shape (n_members, n_points, n_classes)
        Each member's class probabilities, as `Ensemble.member_proba` returns them.
    q : array-like of shape (n_points, n_classes)
        The true class probabilities, such as those from `Toy.posterior`.
    loss : {"log", "brier"}, default="log"
        The loss to split.

    Returns
    -------
    Decomposition
        `noise`, `variance`, `bias` and their `total`, each of shape (n_points,).

    Examples
    --------
    >>> import ppu_core as ppu
    >>> ppu.decompose([[[1, 0]], [[0, 1]]], [[1, 0]], loss="brier")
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
