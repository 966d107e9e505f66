"""Least squares on the powers of x."""

import numpy as np
from numpy.polynomial.legendre import legvander

from ppu_core.base.arrays import Floats, Scaling
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress
from ppu_core.models.regression.bands import Bands


def linear_bands(
    x: Floats, Y: Floats, points: Floats, seed: int, progress: Progress, *, degree: int
) -> Bands:
    """The residuals' standard deviation, and the standard error of the fitted curve."""
    if len(np.unique(x)) < degree + 2:
        raise InputError(f"Degree {degree} needs at least {degree + 2} different values of x.")
    # Legendre polynomials span the same curves as the powers do, and are far better conditioned.
    scaling = Scaling(np.array(x.min() + x.max()) / 2, np.array(np.ptp(x) / 2))
    basis, triangle = np.linalg.qr(legvander(scaling(x), degree))
    at_points = np.linalg.solve(triangle.T, legvander(scaling(points), degree).T)
    weights = Y @ basis
    squares = ((Y - weights @ basis.T) ** 2).sum(axis=1, keepdims=True)
    noise = np.sqrt(squares / (len(x) - degree - 1))
    return Bands(
        weights @ at_points, noise * np.ones(len(points)), noise * np.linalg.norm(at_points, axis=0)
    )
