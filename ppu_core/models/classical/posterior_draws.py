"""Members as draws of a Gaussian process's latent function, from its Laplace posterior.

A draw has two parts. Within the kernel basis, its coefficients come from their posterior. What the
basis leaves out, which far from the data is everything, the rows say nothing about. That part is a
draw from the prior, made of random Fourier features, less its own projection on the basis.
"""

from dataclasses import dataclass

import numpy as np

from ppu_core.base.arrays import Floats
from ppu_core.base.progress import Progress, chunks
from ppu_core.base.streams import Stream
from ppu_core.models.classical.gaussian_process import Basis, choose_kernel, fit_posteriors
from ppu_core.models.classical.kernels import proba_from_tasks
from ppu_core.models.parallel import single_threaded_blas
from ppu_core.models.resamples import Resamples

_FREQUENCIES = 128
_POINTS_PER_CHUNK = 1024


@dataclass(frozen=True)
class PosteriorDraws:
    """The weights of the basis and of the waves are each (members, tasks, features)."""

    basis: Basis
    frequencies: Floats
    basis_weights: Floats
    wave_weights: Floats

    def proba(self, points: Floats) -> Floats:
        return proba_from_tasks(self.log_odds(points))

    def log_odds(self, points: Floats) -> Floats:
        """(members, tasks, points)."""
        n_members, n_tasks, _ = self.basis_weights.shape
        log_odds = self.basis_weights.reshape(n_members * n_tasks, -1) @ self.basis(points).T
        weights = self.wave_weights.reshape(n_members * n_tasks, -1)
        for part in chunks(len(points), _POINTS_PER_CHUNK):
            log_odds[:, part] += weights @ _waves(self.basis, self.frequencies, points[part]).T
        return log_odds.reshape(n_members, n_tasks, -1)


@single_threaded_blas
def draw_from_posterior(
    resamples: Resamples, progress: Progress, *, length_scale: float | str, amplitude: float | str
) -> PosteriorDraws:
    """Fit one Gaussian process to the whole sample, and draw a function for each member."""
    [sample] = resamples.of(np.arange(1)).samples()
    progress(0, "Choosing the kernel")
    length, height = choose_kernel(sample, resamples.n_classes, length_scale, amplitude)
    fitted = fit_posteriors(sample, resamples.n_classes, length, height, progress)
    [means], [roots], basis = fitted.means, fitted.roots, fitted.basis
    shared = np.random.default_rng([resamples.seeds[0], Stream.FOURIER_FEATURES])
    frequencies = shared.normal(size=(sample.X.shape[1], _FREQUENCIES)) / length
    n_tasks, rank = means.shape
    noise = np.array(
        [
            np.random.default_rng(s).normal(size=(n_tasks, rank + 2 * _FREQUENCIES))
            for s in resamples.seeds
        ]
    )
    wave_weights = (height / np.sqrt(_FREQUENCIES) * noise[:, :, rank:]).astype(np.float32)
    projection = wave_weights @ (_waves(basis, frequencies, basis.anchors).T @ basis.whitening)
    coefficients = means + np.einsum("mtq,tqr->mtr", noise[:, :, :rank], roots)
    return PosteriorDraws(basis, frequencies, coefficients - projection, wave_weights)


def _waves(basis: Basis, frequencies: Floats, points: Floats) -> Floats:
    """A cosine and a sine per frequency, so that the prior's variance is exact at every point."""
    # Measured from the data, so that float32 is precise enough wherever the data lie.
    offsets = (points - basis.anchors[0]).clip(-1e150, 1e150)
    angles = (offsets @ frequencies).clip(-1e30, 1e30).astype(np.float32)
    return np.hstack([np.cos(angles), np.sin(angles)])
