"""Gaussian process classification by the Laplace approximation, in a low-rank kernel basis.

In that basis each member is a ridge logistic regression, so the cost is linear in the rows.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import logit, ndtr

from ppu_core.base.arrays import Floats
from ppu_core.base.declarations import AUTO
from ppu_core.base.progress import Progress, chunks, nth_of
from ppu_core.models.classical.kernels import one_against_rest, proba_from_tasks, rbf
from ppu_core.models.classical.newton import logistic_newton
from ppu_core.models.members import Concatenated
from ppu_core.models.parallel import single_threaded_blas
from ppu_core.models.resamples import Resamples, Sample

_MAX_RANK = 256
_LEFT_OUT_VARIANCE = 0.02  # Of the latent function, in squared logits, at any training row.
_SELECTION_ROWS = 500
_LENGTHS = 2.0 ** np.arange(1.5, -3.1, -0.5)  # In units of the rows' spread, longest first.
_AMPLITUDES = np.array([1.0, 2.0, 4.0, 8.0, 16.0])
_MEMBERS_PER_STEP = 16
_PAST_THE_PEAK_NATS = 2
# The sigmoid as a mixture of normal distribution functions, which a Gaussian averages exactly.
_MIXTURE = np.array([0.25220, 0.58523, 0.16257])
_SLOPES = np.array([0.90793, 0.57779, 0.36404])


@dataclass(frozen=True)
class Basis:
    """Features whose inner products approximate the unit RBF kernel."""

    anchors: Floats
    whitening: Floats
    gamma: float

    @classmethod
    def spanning(cls, X: Floats, length_scale: float, amplitude: float) -> "Basis":
        """A pivoted Cholesky factorisation: each next anchor is the row covered worst so far."""
        gamma = 0.5 / length_scale**2
        factor = np.empty((min(_MAX_RANK, len(X)), len(X)))
        uncovered, anchors = np.ones(len(X)), []
        for rank in range(len(factor)):
            row = int(uncovered.argmax())
            if rank and uncovered[row] * amplitude**2 < _LEFT_OUT_VARIANCE:
                break
            column = rbf(X[[row]], X, gamma)[0] - factor[:rank, row] @ factor[:rank]
            factor[rank] = column / np.sqrt(uncovered[row])
            uncovered -= factor[rank] ** 2
            anchors.append(row)
        rank = len(anchors)
        return cls(X[anchors], solve_triangular(factor[:rank, anchors], np.eye(rank)), gamma)

    def __call__(self, points: Floats) -> Floats:
        return rbf(points, self.anchors, self.gamma) @ self.whitening


@dataclass(frozen=True)
class Posteriors:
    """Per member and task: the coefficients' mean, and a square root of their covariance."""

    basis: Basis
    amplitude: float
    means: Floats
    roots: Floats

    def proba(self, points: Floats) -> Floats:
        features = self.basis(points)
        outside_basis = self.amplitude**2 * (1 - (features**2).sum(axis=1)).clip(0)
        log_odds, single = self.means @ features.T, features.astype(np.float32)
        for fit in np.ndindex(self.means.shape[:2]):
            spread = single @ self.roots[fit].T
            variance = np.einsum("pr,pr->p", spread, spread) + outside_basis
            log_odds[fit] = averaged_log_odds(log_odds[fit], variance)
        return proba_from_tasks(log_odds)


def averaged_log_odds(mean: Floats, variance: Floats) -> Floats:
    """The log odds of a sigmoid's average over a Gaussian."""
    smaller = _MIXTURE @ ndtr(-np.abs(mean) / np.sqrt(_SLOPES[:, None] ** -2 + variance))
    return -np.sign(mean) * logit(smaller.clip(1e-300))


@single_threaded_blas
def fit_gaussian_processes(
    resamples: Resamples, progress: Progress, *, length_scale: float | str, amplitude: float | str
) -> Concatenated:
    """All members share one kernel, chosen on the first sample unless it is given."""
    samples = list(resamples.samples())
    progress(0, "Choosing the kernel")
    kernel = choose_kernel(samples[0], resamples.n_classes, length_scale, amplitude)
    return Concatenated(
        [
            fit_posteriors(
                sample, resamples.n_classes, *kernel, nth_of(progress, index, len(samples))
            )
            for index, sample in enumerate(samples)
        ]
    )


def choose_kernel(
    sample: Sample, n_classes: int, length_scale: float | str, amplitude: float | str
) -> tuple[float, float]:
    """The length scale and amplitude with the highest Laplace evidence, where they are `AUTO`."""
    rows = np.random.default_rng(0).permutation(len(sample.y))[:_SELECTION_ROWS]
    X, tasks = sample.X[rows], one_against_rest(sample.y[rows], n_classes)
    spread = np.sqrt(X.var(axis=0).sum()) or 1.0
    lengths = _LENGTHS * spread if length_scale == AUTO else np.array([length_scale], float)
    amplitudes = _AMPLITUDES if amplitude == AUTO else np.array([amplitude], float)
    targets = np.tile(tasks, (len(amplitudes), 1)).astype(np.float64)
    ridge = np.repeat(amplitudes**-2, len(tasks))[:, None]
    evidence = np.full((len(lengths), len(amplitudes)), -np.inf)
    for index, length in enumerate(lengths):
        features = Basis.spanning(X, length, amplitudes.max())(X)
        optimum = logistic_newton(features, targets, np.ones(1), ridge)
        complexity = np.linalg.slogdet(optimum.hessian / ridge[:, :, None])[1] / 2
        evidence[index] = -(optimum.loss + complexity).reshape(len(amplitudes), -1).sum(axis=1)
        if evidence[index].max() < evidence.max() - _PAST_THE_PEAK_NATS:
            break  # Clearly past the peak, and shorter scales cost the most.
    best = np.unravel_index(evidence.argmax(), evidence.shape)
    return float(lengths[best[0]]), float(amplitudes[best[1]])


def fit_posteriors(
    sample: Sample, n_classes: int, length_scale: float, amplitude: float, progress: Progress
) -> Posteriors:
    basis = Basis.spanning(sample.X, length_scale, amplitude)
    features, ridge = basis(sample.X), amplitude**-2
    tasks = one_against_rest(sample.y, n_classes).astype(np.float64)
    # Every member's optimum lies near that of the whole sample.
    starts = logistic_newton(features, tasks, np.ones(1), ridge).coefficients
    means = np.empty((len(sample.counts), *starts.shape))
    roots = np.empty((*means.shape, means.shape[2]), np.float32)
    for part in chunks(len(means), _MEMBERS_PER_STEP, progress, "Training the members"):
        counts = sample.counts[part].astype(np.float64)
        for task, (targets, start) in enumerate(zip(tasks, starts, strict=True)):
            optimum = logistic_newton(features, targets, counts, ridge, start)
            means[part, task] = optimum.coefficients
            roots[part, task] = np.linalg.inv(np.linalg.cholesky(optimum.hessian))
    return Posteriors(basis, amplitude, means, roots)
