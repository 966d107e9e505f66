"""Platt-scaled RBF support vector machines. Members that share rows share one kernel matrix.

A bootstrapped row goes in once, weighted by its copies. That is the same SVM, and no row can
land on both sides of the split that Platt scaling needs.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.declarations import AUTO
from ppu_core.base.progress import Progress, chunks
from ppu_core.models.classical.kernels import one_against_rest, proba_from_tasks, rbf
from ppu_core.models.classical.newton import logistic_newton
from ppu_core.models.parallel import map_members
from ppu_core.models.resamples import Joined, Members, Resamples, Sample

_THESIS_GAMMA = 2.0
_FOLDS = 3
_ENOUGH_HELD_OUT = 1000  # Rows; Platt scaling fits only two numbers.
_KERNEL_NUMBERS = 2**19


@dataclass(frozen=True)
class _Machines:
    """Log odds are `weights` (members, tasks, support) times the kernel, plus `offsets`."""

    support: Floats
    gamma: float
    weights: Floats
    offsets: Floats

    def proba(self, points: Floats) -> Floats:
        weights = self.weights.reshape(self.offsets.size, -1)
        sums = _kernel_sums(weights, self.support, points, self.gamma)
        return proba_from_tasks(sums.reshape(*self.offsets.shape, -1) + self.offsets[:, :, None])


def fit_svms(resamples: Resamples, progress: Progress, *, C: float, gamma: float | str) -> Joined:
    samples = list(resamples.samples())
    width = _default_gamma(samples[0].X) if gamma == AUTO else float(gamma)
    members = [(sample, index) for sample in samples for index in range(len(sample.seeds))]
    fitted = np.array(map_members(partial(_fit, resamples.n_classes, C, width), members, progress))
    groups: list[Members] = []
    for sample, own in zip(samples, np.split(fitted, len(samples)), strict=True):
        weights, offsets = own[:, :, :-1], own[:, :, -1].copy()
        used = weights.any(axis=(0, 1))
        groups.append(_Machines(sample.X[used], width, weights[:, :, used], offsets))
    return Joined(groups)


def _default_gamma(X: Floats) -> float:
    return _THESIS_GAMMA if X.shape[1] == 2 else 1 / (float(X.var(axis=0).sum()) or 1)


def _fit(n_classes: int, C: float, gamma: float, member: tuple[Sample, int]) -> Floats:
    """Per task, each row's weight in the calibrated log odds, and then the offset."""
    sample, index = member
    rows = np.random.default_rng(sample.seeds[index]).permutation(sample.counts[index].nonzero()[0])
    rows = rows[np.argsort(sample.y[rows], kind="stable")]  # So that folds are stratified.
    X, copies = sample.X[rows], sample.counts[index, rows]
    tasks = one_against_rest(sample.y[rows], n_classes)
    result = np.zeros((len(tasks), len(sample.y) + 1))
    for task, positive in enumerate(tasks):
        weights, offset = _solve(X, positive, copies, C, gamma)
        slope, shift = _platt(X, positive, copies, C, gamma)
        result[task, rows], result[task, -1] = slope * weights, slope * offset + shift
    return result


def _solve(
    X: Floats, positive: Bools, copies: Ints, C: float, gamma: float
) -> tuple[Floats, float]:
    """Each row's dual weight, and the offset."""
    weights = np.zeros(len(X))
    if positive.all() or not positive.any():
        return weights, 1.0 if positive.any() else -1.0
    with config_context(skip_parameter_validation=True, assume_finite=True):
        machine = SVC(C=C, gamma=gamma, random_state=0).fit(X, positive, sample_weight=copies)
    weights[machine.support_] = machine.dual_coef_[0]
    return weights, machine.intercept_[0]


def _platt(X: Floats, positive: Bools, copies: Ints, C: float, gamma: float) -> Floats:
    """The slope and shift that turn held-out margins into log odds."""
    folds, margins = np.arange(len(X)) % _FOLDS, np.full(len(X), np.nan)
    for fold in range(_FOLDS):
        held = folds == fold
        weights, offset = _solve(X[~held], positive[~held], copies[~held], C, gamma)
        used = weights != 0
        margins[held] = (
            _kernel_sums(weights[None, used], X[~held][used], X[held], gamma)[0] + offset
        )
        if (folds <= fold).sum() >= _ENOUGH_HELD_OUT:
            break
    seen = ~np.isnan(margins)
    n_positive, n_negative = copies[seen & positive].sum(), copies[seen & ~positive].sum()
    targets = np.where(positive[seen], (n_positive + 1) / (n_positive + 2), 1 / (n_negative + 2))
    features = np.column_stack([margins[seen], np.ones(seen.sum())])
    return logistic_newton(features, targets, copies[seen].astype(float), 1e-6).coefficients[0]


def _kernel_sums(weights: Floats, support: Floats, points: Floats, gamma: float) -> Floats:
    sums = np.empty((len(weights), len(points)))
    for part in chunks(len(points), _KERNEL_NUMBERS // max(len(support), 1)):
        sums[:, part] = weights @ rbf(support, points[part], gamma)
    return sums
