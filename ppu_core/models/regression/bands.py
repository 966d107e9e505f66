"""What a regression model predicts."""

from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Floats


@dataclass(frozen=True, eq=False)
class Bands:
    """A curve and two standard deviations, with a value for each point.

    Attributes
    ----------
    mean : ndarray
        The model's curve.
    aleatoric : ndarray
        How far the model expects a new y to lie from the true curve.
    epistemic : ndarray
        How far the model expects the true curve to lie from its own.
    """

    mean: Floats
    aleatoric: Floats
    epistemic: Floats

    @property
    def total(self) -> Floats:
        """How far the model expects a new y to lie from its own curve."""
        return np.hypot(self.aleatoric, self.epistemic)

    def of_sample(self, index: int) -> "Bands":
        """One fit, out of bands whose arrays have a row for each of several."""
        return Bands(self.mean[index], self.aleatoric[index], self.epistemic[index])
