"""What is gained by setting the riskiest predictions aside."""

import numpy as np
from scipy.special import betaincinv

from ppu_core.base.arrays import Bools, Floats


def risk_coverage(risk: Floats, wrong: Bools) -> Floats:
    """The error among the 1, 2, ... n least risky predictions. Tied ones share their errors."""
    _, level, size = np.unique(risk, return_inverse=True, return_counts=True)
    expected = np.repeat(np.bincount(level, wrong) / size, size)
    return np.cumsum(expected) / np.arange(1, len(risk) + 1)


def risk_coverage_area(risk: Floats, wrong: Bools) -> float:
    """The mean of `risk_coverage`: lower is better."""
    return float(risk_coverage(risk, wrong).mean())


def rate_above(rate: Floats, count: Floats, miss: float | Floats) -> Floats:
    """Clopper and Pearson's upper bound on a rate, which is too low with probability `miss`.

    `count` may be an effective, fractional number of trials.
    """
    events, rest = rate * count, (1 - rate) * count
    return np.where(rest > 0, betaincinv(events + 1, np.maximum(rest, 1e-300), 1 - miss), 1.0)


def rate_interval(rate: Floats, count: Floats, miss: float = 0.1) -> tuple[Floats, Floats]:
    return 1 - rate_above(1 - rate, count, miss / 2), rate_above(rate, count, miss / 2)
