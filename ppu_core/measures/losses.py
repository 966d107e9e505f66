"""Proper losses, and the entropy that each one defines. Classes are on the last axis."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import entr

from ppu_core.base.arrays import Floats
from ppu_core.base.declarations import Choice
from ppu_core.measures.probabilities import floored


@dataclass(frozen=True)
class Loss:
    """`per_label(p)` is the loss of forecasting p, for each label that may come true."""

    label: str
    unit: str
    entropy: Callable[[Floats], Floats]
    per_label: Callable[[Floats], Floats]


def _squared_norm(p: Floats) -> Floats:
    return np.sum(p * p, axis=-1)


LOSSES = {
    "log": Loss("Log", "nats", lambda p: entr(p).sum(axis=-1), lambda p: -np.log(floored(p))),
    "brier": Loss(
        "Brier",
        "Brier loss",
        lambda p: 1 - _squared_norm(p),
        lambda p: 1 - 2 * p + _squared_norm(p)[..., None],
    ),
    "spherical": Loss(
        "Spherical",
        "spherical loss",
        lambda p: 1 - np.sqrt(_squared_norm(p)),
        lambda p: 1 - p / np.sqrt(_squared_norm(p))[..., None],
    ),
    "zero_one": Loss(
        "0/1",
        "probability",
        lambda p: 1 - p.max(axis=-1),
        lambda p: 1.0 - (np.arange(p.shape[-1]) == p.argmax(axis=-1)[..., None]),
    ),
}
LOSS = Choice("loss", "Loss", "log", {name: loss.label for name, loss in LOSSES.items()})


def entropy(p: Floats, loss: str = "log") -> Floats:
    return LOSSES[loss].entropy(p)
