"""Why a prediction is not to be trusted. Scored tables and the trust map both ask here."""

from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.measures.probabilities import per_point

UNUSUAL_PERCENTILE = 95

# On the boundary the smallest change flips the label, so the members must also differ visibly.
_MIN_FLIP_RISK, _MIN_SPREAD = 0.1, 0.1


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
)
SAFE, NOISY, UNSTABLE, UNFAMILIAR = range(len(STATES))


def disagreement(members: Floats, flip_risk: Floats) -> Bools:
    """Whether the members, (members, points, classes), differ enough to matter."""
    spread = per_point(lambda p: p.std(axis=0, ddof=min(1, len(p) - 1)).max(axis=1), members)
    return (flip_risk >= _MIN_FLIP_RISK) & (spread >= _MIN_SPREAD)


def trust_states(risky: Bools, disagree: Bools, novelty: Floats, far: Bools) -> Ints:
    """An index into `STATES` per point. A `far` point is unfamiliar whatever its risk."""
    unfamiliar = far | (risky & (novelty > UNUSUAL_PERCENTILE))
    return np.select([unfamiliar, ~risky, disagree], [UNFAMILIAR, SAFE, UNSTABLE], NOISY)
