"""Regression problems with one input: a known curve, known noise, and a gap in the data."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Bools, Floats
from ppu_core.base.declarations import Declaration, Number, by_name, menu

REACH = 5.0  # The input runs this far to each side of zero.


@dataclass(frozen=True, kw_only=True)
class Curve(Declaration):
    """`at` gives the true mean of y at each x."""

    at: Callable[[Floats], Floats]


CURVES = by_name(
    Curve(
        name="wave",
        label="Wave",
        explanation="A smooth wave on a slope, with a crest in the gap.",
        formula=r"\cos 1.5x + 0.15x",
        at=lambda x: np.cos(1.5 * x) + 0.15 * x,
    ),
    Curve(
        name="line",
        label="Straight line",
        explanation="The one curve for which a straight line is the right model.",
        formula="0.3x",
        at=lambda x: 0.3 * x,
    ),
    Curve(
        name="bump",
        label="Hidden bump",
        explanation="A line with a bump in the gap, of which the data give no hint.",
        formula=r"0.3x + 2e^{-2x^2}",
        at=lambda x: 0.3 * x + 2 * np.exp(-2 * x**2),
    ),
)
CURVE = menu("curve", "True curve", "wave", CURVES)
GAP = Number(
    "gap", "Gap", 3.0, 0.0, 7.0, step=0.1, help="The width of the stretch that has no data."
)
NOISE = Number(
    "noise",
    "Noise level",
    0.3,
    0.05,
    0.8,
    step=0.01,
    help="The standard deviation of y around the true curve, at x = 0.",
)
GROWTH = Number(
    "growth",
    "Noise growth",
    0.7,
    0.0,
    0.9,
    step=0.05,
    help="The noise is this share lower at the left edge, and this share higher at the right.",
)


@dataclass(frozen=True)
class CurveProblem:
    """x is uniform outside the gap, and y is normal around the curve."""

    curve: str = CURVE.default
    gap: float = GAP.default
    noise: float = NOISE.default
    growth: float = GROWTH.default

    def mean(self, x: Floats) -> Floats:
        return CURVES[self.curve].at(x)

    def deviation(self, x: Floats) -> Floats:
        return self.noise * (1 + self.growth * x / REACH)

    def in_gap(self, x: Floats) -> Bools:
        return np.abs(x) < self.gap / 2

    def inputs(self, count: int, rng: np.random.Generator) -> Floats:
        """A larger sample keeps the first rows, and a wider gap only pushes them apart."""
        shares = rng.uniform(-1, 1, count)
        return np.copysign(self.gap / 2, shares) + shares * (REACH - self.gap / 2)

    def outputs(self, x: Floats, repeats: int, rng: np.random.Generator) -> Floats:
        """(repeats, rows). A row's noise does not depend on how many rows follow it."""
        return self.mean(x) + self.deviation(x) * rng.standard_normal((len(x), repeats)).T
