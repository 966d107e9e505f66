"""How common each class is among rows without labels (Saerens, Latinne and Decaestecker, 2002)."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import norm

from ppu_core.base.arrays import Floats

_FALSE_ALARM = 0.01
_MIN_ROWS = 20
_MIN_RISE = 1.15
_MAX_STEPS, _SETTLED = 200, 1e-5
_MIN_WEIGHT = 1e-3
_ALL = 0.98


@dataclass(frozen=True, eq=False)
class ClassMix:
    """Each class's share among the labelled rows, and its estimated share among the new ones."""

    before: Floats
    now: Floats

    @property
    def is_identified(self) -> bool:
        """False if one class has taken all, which is what EM does with a shift of another kind."""
        return bool(self.now.max() < max(_ALL, self.before.max()))

    @property
    def weights(self) -> Floats:
        return np.maximum(self.now / self.before, _MIN_WEIGHT)


def changed_class_mix(
    old: Floats, new: Floats, old_size: float, new_size: float
) -> ClassMix | None:
    """From calibrated probabilities, (rows, classes), if their means differ beyond chance."""
    if new_size < _MIN_ROWS:
        return None
    before = old.mean(axis=0, dtype=np.float64).clip(1e-12)
    # A small batch may lack a rare class by chance, so its own variance can be far too low.
    variance = old.var(axis=0) / old_size + np.maximum(old.var(axis=0), new.var(axis=0)) / new_size
    limit = norm.isf(_FALSE_ALARM / (2 * len(before))) * np.sqrt(variance)
    if not (np.abs(new.mean(axis=0) - before) > limit).any():
        return None
    mix = ClassMix(before, estimate_shares(new, before))
    return mix if np.abs(np.log(mix.weights)).max() >= np.log(_MIN_RISE) else None


def estimate_shares(proba: Floats, shares: Floats) -> Floats:
    """The likeliest class shares, by EM, for probabilities that were calibrated at `shares`."""
    likelihood = proba / shares
    for _ in range(_MAX_STEPS):
        earlier, shares = shares, shares * (likelihood.T @ (1 / (likelihood @ shares))) / len(proba)
        if np.abs(shares - earlier).max() < _SETTLED:
            break
    return shares
