"""Why a prediction is not to be trusted. Scored tables and the trust map both ask here."""

from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.measures.probabilities import per_point

UNUSUAL_PERCENTILE = 95

# On the boundary the smallest change flips the label, so the members must also differ visibly.
_MIN_FLIP_RISK, MIN_SPREAD = 0.1, 0.1
CLEAR_PROBABILITY = 0.8  # Where no class reaches this, the classes do overlap.
_MIN_SHORTFALL = 0.05
_MIN_SHORTFALL_IN_SPREADS = 2


@dataclass(frozen=True)
class State:
    name: str
    reason: str
    remedy: str


STATES = (
    State("safe", "", "nothing."),
    State("noisy", "the classes overlap here", "other features, not more rows."),
    State("unstable", "the models disagree", "more data from around here."),
    State("unfamiliar", "unlike the training data", "a human."),
    State("misfit", "the model does not fit here", "a more flexible model."),
)
SAFE, NOISY, UNSTABLE, UNFAMILIAR, MISFIT = range(len(STATES))


def member_spread(members: Floats) -> Floats:
    """The largest standard deviation of a class's probability, of (members, points, classes)."""
    return per_point(lambda p: p.std(axis=0, ddof=min(1, len(p) - 1)).max(axis=1), members)


def disagreement(spread: Floats, flip_risk: Floats) -> Bools:
    """Whether the members differ enough to matter."""
    return (flip_risk >= _MIN_FLIP_RISK) & (spread >= MIN_SPREAD)


def shortfall(proba: Floats, reference: Floats) -> Floats:
    """How much less probability a model gives to the class that a reference clearly sees.

    Both are (points, classes). It is zero where overlap explains half of the model's doubt or more.
    """
    points, seen = np.arange(len(proba)), reference.argmax(axis=1)
    theirs, ours = reference[points, seen], proba[points, seen]
    unexplained = theirs - ours >= np.maximum(1 - theirs, _MIN_SHORTFALL)
    return np.where(unexplained & (theirs >= CLEAR_PROBABILITY), theirs - ours, 0)


def misfit(shortfall: Floats, spread: Floats) -> Bools:
    """Whether a shortfall is more than the luck of the sample, which is about one `spread`."""
    return shortfall > _MIN_SHORTFALL_IN_SPREADS * spread


def trust_states(risky: Bools, disagree: Bools, misfit: Bools, novelty: Floats, far: Bools) -> Ints:
    """An index into `STATES` per point. A `far` point is unfamiliar whatever its risk."""
    unfamiliar = far | (risky & (novelty > UNUSUAL_PERCENTILE))
    return np.select(
        [unfamiliar, ~risky, misfit, disagree], [UNFAMILIAR, SAFE, MISFIT, UNSTABLE], NOISY
    )
