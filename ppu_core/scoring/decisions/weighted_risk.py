"""The order in which rows are accepted: by their risk, with a weight on each class's part of it.

One threshold on the plain risk is held back by whichever class reaches its limit first. A higher
weight on that class accepts fewer of the rows that may belong to it, and more of the others.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ppu_core.base.arrays import Bools, Floats, Ints

NOTHING = -1.0


class Predictions(Protocol):
    """Rows with their probabilities, (rows, classes), a prediction and its calibrated risk."""

    @property
    def proba(self) -> Floats: ...
    @property
    def predicted(self) -> Ints: ...
    @property
    def risk(self) -> Floats: ...


def miss_chances(rows: Predictions) -> Floats:
    """(rows, classes): the risk, shared among the classes that were not predicted."""
    rivals = rows.proba.astype(np.float64) + 1e-12
    rivals[np.arange(len(rivals)), rows.predicted] = 0
    rivals /= rivals.sum(axis=1, keepdims=True)
    return rivals * rows.risk[:, None]


def expected_loss(rows: Predictions, losses: Floats) -> Floats:
    """Per row, if missing a row of each class loses so much."""
    # Not a matrix product, which rounds by where a row lies among the others.
    return sum(map(np.multiply, miss_chances(rows).T, losses), np.zeros(len(rows.risk)))


def weighted_risk(rows: Predictions, class_weights: Floats) -> Floats:
    """The weighted chance of a miss over the chance of none: with equal weights, the odds.

    So a row that is almost surely wrong comes last, however light its class.
    """
    return expected_loss(rows, class_weights) / chance_right(rows)


def chance_right(rows: Predictions) -> Floats:
    return (1 - rows.risk).clip(1e-12)


@dataclass(frozen=True, eq=False)
class Threshold:
    """Rows are accepted up to this `value` of their weighted risk, or none if it is `NOTHING`."""

    class_weights: Floats
    value: float

    def __bool__(self) -> bool:
        return self.value != NOTHING

    def admits(self, rows: Predictions) -> Bools:
        return weighted_risk(rows, self.class_weights) <= self.value

    def at_most(self, value: float) -> "Threshold":
        return Threshold(self.class_weights, min(self.value, value))
