"""The clean shapes of the toy problems, each with its exact density under Gaussian noise.

Log densities leave out the factor 1 / (2π noise²), which all shapes share.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import i0e, logsumexp

from ppu_core.base.arrays import Floats

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(24)
_NEGLIGIBLE_NATS = 30  # The quadrature skips angles whose density is this far below the peak.
_TINY = 1e-300  # Stands in for zero in a divisor or under a logarithm.


class Shape(Protocol):
    def place(self, position: Floats) -> Floats:
        """Points of the shape, (n, 2), evenly spread for positions uniform in [0, 1)."""

    def log_density(self, points: Floats, noise: float) -> Floats: ...


def on_circle(angles: Floats) -> Floats:
    return np.column_stack([np.cos(angles), np.sin(angles)])


@dataclass(frozen=True)
class Centres:
    """Equally likely points, (centres, 2)."""

    centres: Floats

    def place(self, position: Floats) -> Floats:
        return self.centres[(position * len(self.centres)).astype(int)]

    def log_density(self, points: Floats, noise: float) -> Floats:
        squared = ((points - self.centres[:, None]) ** 2).sum(axis=2)
        return logsumexp(-squared / (2 * noise**2), axis=0) - np.log(len(self.centres))


@dataclass(frozen=True)
class Circle:
    radius: float

    def place(self, position: Floats) -> Floats:
        return self.radius * on_circle(2 * np.pi * position)

    def log_density(self, points: Floats, noise: float) -> Floats:
        distance = np.hypot(*points.T)
        around = np.log(i0e(distance * self.radius / noise**2))
        return around - (distance - self.radius) ** 2 / (2 * noise**2)


@dataclass(frozen=True)
class HalfCircle:
    """Half of a unit circle: the upper for `side` 1, the lower for -1."""

    centre: tuple[float, float]
    side: int

    def place(self, position: Floats) -> Floats:
        return self.side * on_circle(np.pi * position) + self.centre

    def log_density(self, points: Floats, noise: float) -> Floats:
        x, y = (self.side * (points - self.centre)).T
        distance = np.hypot(x, y)
        concentration = np.maximum(distance / noise**2, _TINY)
        # Seen from the point, the arc is two runs of angles over which the density only falls.
        beyond = np.abs(np.arctan2(x, y)) - np.pi / 2
        first = _log_falling_integral(
            concentration, beyond.clip(0), (beyond + np.pi).clip(0, np.pi)
        )
        second = _log_falling_integral(
            concentration,
            np.where(beyond > 0, np.pi - beyond, 0),
            np.where(beyond > 0, np.pi, -beyond),
        )
        return np.logaddexp(first, second) - np.log(np.pi) - (distance - 1) ** 2 / (2 * noise**2)


def _log_falling_integral(concentration: Floats, start: Floats, stop: Floats) -> Floats:
    """log ∫ exp(concentration · (cos u − 1)) du, for 0 ≤ start ≤ stop ≤ π.

    The nodes cover only the part that matters, so a needle-thin peak is resolved too.
    """
    faded = np.arccos((np.cos(start) - _NEGLIGIBLE_NATS / concentration).clip(-1, 1))
    half_width = ((np.minimum(stop, faded) - start) / 2).clip(_TINY)
    angles = start + half_width * (_NODES[:, None] + 1)
    fall = np.exp((concentration * (np.cos(angles) - np.cos(start))).clip(max=0))
    return np.log(half_width * (_WEIGHTS @ fall)) + concentration * (np.cos(start) - 1)
