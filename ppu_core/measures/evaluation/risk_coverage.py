"""What is gained by setting the riskiest predictions aside."""

import numpy as np
from scipy.special import betaincinv

from ppu_core.base.arrays import Bools, Floats
from ppu_core.measures.probabilities import TINY


def risk_coverage(risk: Floats, wrong: Bools) -> Floats:
    """The error among the 1, 2, ... n least risky predictions. Tied ones share their errors."""
    _, level, size = np.unique(risk, return_inverse=True, return_counts=True)
    expected = np.repeat(np.bincount(level, wrong) / size, size)
    return np.cumsum(expected) / np.arange(1, len(risk) + 1)


def risk_coverage_area(risk: Floats, wrong: Bools) -> float:
    """The mean of `risk_coverage`: lower is better."""
    return float(risk_coverage(risk, wrong).mean())


def clopper_pearson_upper(rate: Floats, count: Floats, delta: float | Floats) -> Floats:
    """Clopper and Pearson's upper bound on a rate, which is too low with probability `delta`.

    `count` may be an effective, fractional number of trials.
    """
    events, rest = rate * count, (1 - rate) * count
    return np.where(rest > 0, betaincinv(events + 1, np.maximum(rest, TINY), 1 - delta), 1.0)


def clopper_pearson_interval(
    rate: Floats, count: Floats, delta: float = 0.1
) -> tuple[Floats, Floats]:
    """The lower and upper bound, which miss the true rate with probability `delta` at most."""
    lower = 1 - clopper_pearson_upper(1 - rate, count, delta / 2)
    return lower, clopper_pearson_upper(rate, count, delta / 2)
