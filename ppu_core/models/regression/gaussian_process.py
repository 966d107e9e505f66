"""A Gaussian process with a squared-exponential kernel and one level of noise.

In one dimension the kernel has a low rank, so a few dozen features reproduce it. One
eigendecomposition per length scale then serves every level of noise and every sample.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ppu_core.base.arrays import Floats, Scaling
from ppu_core.base.declarations import AUTO
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress
from ppu_core.models.regression.bands import Bands

_LENGTHS = np.geomspace(0.04, 1, 28)  # As shares of the range of x.
_RATIOS = np.geomspace(1e-5, 1e3, 161)  # The noise's variance over the curve's.
_MIN_LENGTH = 0.005
_KNOTS_PER_LENGTH, _SPARE_KNOTS = 2.5, 12
_MIN_EIGENVALUE = 1e-11
_MIN_VARIANCE = 1e-200  # Keeps the logarithm finite when y is constant.


@dataclass(frozen=True)
class _Fit:
    """The best noise for each sample at one length scale. Arrays have a row per sample."""

    length: float
    rotation: Floats
    eigenvalues: Floats
    projected: Floats
    ratio: Floats
    signal: Floats
    evidence: Floats

    def predict(self, points: Floats) -> Floats:
        """The mean and both deviations, (3, samples, points)."""
        features = (_features(points, self.length) @ self.rotation).T
        inverse = 1 / (self.eigenvalues + self.ratio)
        explained = (self.eigenvalues * inverse) @ features**2
        noise = np.sqrt(self.signal * self.ratio) * np.ones(len(points))
        doubt = np.sqrt(self.signal * (1 - explained).clip(0))
        return np.array([(self.projected * inverse) @ features, noise, doubt])


def gaussian_process_bands(
    x: Floats,
    Y: Floats,
    points: Floats,
    seed: int,
    progress: Progress,
    *,
    length_scale: float | str,
) -> Bands:
    """The posterior of each sample, at the settings with the highest marginal likelihood."""
    span = np.ptp(x)
    lengths = _LENGTHS if length_scale == AUTO else np.array([float(length_scale) / span])
    if lengths[0] < _MIN_LENGTH:
        raise InputError(f"length_scale must be at least {_MIN_LENGTH * span:.3g} for this x.")
    scaling, level = Scaling(np.array(x.min()), np.array(span)), Y.mean(axis=1, keepdims=True)
    inputs, centred = scaling(x), Y - level
    fits = [_fit(inputs, centred, length) for length in lengths]
    best = np.argmax([fit.evidence for fit in fits], axis=0)
    found = np.empty((3, len(Y), len(points)))
    for index in np.unique(best):
        found[:, best == index] = fits[index].predict(scaling(points))[:, best == index]
    return Bands(found[0] + level, found[1], found[2])


def _fit(x: Floats, Y: Floats, length: float) -> _Fit:
    features = _features(x, length)
    eigenvalues, rotation = np.linalg.eigh(features.T @ features)
    eigenvalues, projected = eigenvalues.clip(0), Y @ features @ rotation
    shifted = eigenvalues[:, None] + _RATIOS
    # At each ratio, the best variance of the curve has a closed form.
    unexplained = np.einsum("sr,sr->s", Y, Y)[:, None] - projected**2 @ (1 / shifted)
    signal = (unexplained / _RATIOS / len(x)).clip(_MIN_VARIANCE)
    evidence = -len(x) * np.log(signal * _RATIOS) - np.log(shifted / _RATIOS).sum(axis=0)
    best = evidence.argmax(axis=1, keepdims=True)
    chosen = np.take_along_axis(signal, best, axis=1)
    return _Fit(length, rotation, eigenvalues, projected, _RATIOS[best], chosen, evidence.max(1))


def _features(x: Floats, length: float) -> Floats:
    """Nyström features, whose products give the kernel if either input lies from 0 to 1."""
    knots, whitening = _basis(length)
    return _kernel(x, knots, length) @ whitening


@lru_cache(4 * len(_LENGTHS))
def _basis(length: float) -> tuple[Floats, Floats]:
    knots = np.linspace(-length, 1 + length, math.ceil(_KNOTS_PER_LENGTH / length) + _SPARE_KNOTS)
    values, vectors = np.linalg.eigh(_kernel(knots, knots, length))
    kept = values > _MIN_EIGENVALUE
    return knots, vectors[:, kept] / np.sqrt(values[kept])


def _kernel(x: Floats, knots: Floats, length: float) -> Floats:
    return np.exp(-0.5 * ((x[:, None] - knots) / length) ** 2)
