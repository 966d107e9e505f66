"""RBF support vector machines, calibrated on held-out rows.

Two classes get one machine and Platt scaling. More classes get a machine for each pair, and a
multinomial logistic regression on each class's margins and soft votes against its rivals.

A bootstrapped row goes in once, weighted by its copies. That is the same SVM, and no row can
land on both sides of the split that calibration needs. Members that share rows predict from one
kernel matrix.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import softmax
from sklearn import config_context
from sklearn.svm import SVC

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.declarations import AUTO
from ppu_core.base.progress import Progress, chunks
from ppu_core.models.classical.kernels import proba_from_tasks, rbf
from ppu_core.models.classical.newton import logistic_newton, softmax_newton
from ppu_core.models.members import Concatenated, Members
from ppu_core.models.parallel import map_members
from ppu_core.models.resamples import Resamples, Sample

_THESIS_GAMMA = 2.0
_N_FOLDS = 3
_ENOUGH_HELD_OUT = 1000  # Rows; calibration fits only a few numbers.
_NUMBERS_PER_CHUNK = 2**19
_PLATT_RIDGE = 1e-6  # Only keeps the Hessian invertible when all margins are equal.

# Between the training rows a narrow kernel's sum is tiny, yet its sign still names the nearer
# class. A soft vote, tanh(sum / scale), keeps that sign and fades to zero far from all rows.
_VOTE_SCALE = 0.01
# The multinomial calibration's Gaussian prior. Where held-out rows say little, the coefficients
# of the margin and the soft vote stay near these, which give the softmax of the margins.
_PRIOR_COEFFICIENTS = (1.0, 0.0)
_COEFFICIENT_RIDGE, _INTERCEPT_RIDGE = 0.1, 1.0


def fit_svms(
    resamples: Resamples, progress: Progress, *, C: float, gamma: float | str
) -> Concatenated:
    samples = list(resamples.samples())
    gamma = _default_gamma(samples[0].X) if gamma == AUTO else float(gamma)
    binary = resamples.n_classes == 2
    fit = _fit_binary if binary else partial(_fit_pairwise, n_classes=resamples.n_classes)
    machines = BinaryMachines if binary else PairwiseMachines
    members = [(sample, index) for sample in samples for index in range(len(sample.seeds))]
    fitted = map_members(partial(_fit_member, fit, C, gamma), members, progress)
    by_sample = (np.split(np.array(field), len(samples)) for field in zip(*fitted, strict=True))
    groups: list[Members] = []
    for sample, dual_weights, calibration in zip(samples, *by_sample, strict=True):
        support = Support.of(sample.X, sample.y, gamma, dual_weights)
        groups.append(machines(support, calibration))
    return Concatenated(groups)


def _default_gamma(X: Floats) -> float:
    return _THESIS_GAMMA if X.shape[1] == 2 else 1 / (float(X.var(axis=0).sum()) or 1)


@dataclass(frozen=True)
class Support:
    """Support vectors. `dual_weights` is (members, 1 or classes, support vectors)."""

    X: Floats
    y: Ints
    gamma: float
    dual_weights: Floats

    @classmethod
    def of(cls, X: Floats, y: Ints, gamma: float, dual_weights: Floats) -> "Support":
        used = dual_weights.any(axis=(0, 1))
        return cls(X[used], y[used], gamma, dual_weights[:, :, used])

    def kernel_sums(self, points: Floats) -> Floats:
        """Of the dual weights times the kernel, (members, 1 or classes, points)."""
        *shape, n_support = self.dual_weights.shape
        weights = self.dual_weights.reshape(np.prod(shape), n_support)
        sums = np.empty((len(weights), len(points)))
        for part in chunks(len(points), _NUMBERS_PER_CHUNK // max(n_support, 1)):
            sums[:, part] = weights @ rbf(self.X, points[part], self.gamma)
        return sums.reshape(*shape, len(points))

    def pairwise_totals(self, points: Floats) -> Floats:
        """Each class's kernel sums and soft votes over its rivals, (2, members, classes, points).

        A row's dual weight at index c is that in the machine of its class against class c.
        """
        n_members, n_classes, _ = self.dual_weights.shape
        by_class = [self._of_class(label) for label in range(n_classes)]
        totals = np.empty((2, n_members, n_classes, len(points)))
        for part in chunks(len(points), _NUMBERS_PER_CHUNK // (n_members * n_classes**2)):
            one_sided = np.stack([rows.kernel_sums(points[part]) for rows in by_class], axis=1)
            sums = one_sided - one_sided.swapaxes(1, 2)
            totals[..., part] = sums.sum(axis=2), np.tanh(sums / _VOTE_SCALE).sum(axis=2)
        return totals

    def _of_class(self, label: int) -> "Support":
        rows = self.y == label
        return Support(self.X[rows], self.y[rows], self.gamma, self.dual_weights[:, :, rows])


@dataclass(frozen=True)
class BinaryMachines:
    """The log odds are the kernel sum plus the member's intercept, (members, 1)."""

    support: Support
    intercepts: Floats

    def proba(self, points: Floats) -> Floats:
        return proba_from_tasks(self.support.kernel_sums(points) + self.intercepts[:, :, None])


@dataclass(frozen=True)
class PairwiseMachines:
    """`calibration` has each member's two coefficients, and then its intercept for each class."""

    support: Support
    calibration: Floats

    def proba(self, points: Floats) -> Floats:
        sums, votes = self.support.pairwise_totals(points)
        calibration = self.calibration[:, :, None]
        logits = calibration[:, :1] * sums + calibration[:, 1:2] * votes + calibration[:, 2:]
        return softmax(logits, axis=1).transpose(0, 2, 1)


@dataclass(frozen=True)
class _Training:
    """One member's distinct rows, sorted by class so that folds are stratified."""

    X: Floats
    y: Ints
    sample_weight: Floats
    C: float
    gamma: float

    def splits(self) -> Iterator[tuple["_Training", Bools]]:
        """For each fold, until enough rows are held out: the other rows, and the fold's mask."""
        folds = np.arange(len(self.y)) % _N_FOLDS
        for fold in range(_N_FOLDS):
            kept = folds != fold
            weights = self.sample_weight[kept]
            yield replace(self, X=self.X[kept], y=self.y[kept], sample_weight=weights), ~kept
            if (folds <= fold).sum() >= _ENOUGH_HELD_OUT:
                return

    def svc(self) -> SVC:
        with config_context(skip_parameter_validation=True, assume_finite=True):
            machine = SVC(C=self.C, gamma=self.gamma, random_state=0)
            return machine.fit(self.X, self.y, sample_weight=self.sample_weight)

    def support(self, dual_weights: Floats) -> Support:
        return Support.of(self.X, self.y, self.gamma, dual_weights[None])


def _fit_member(
    fit: Callable[[_Training], tuple[Floats, Floats]],
    C: float,
    gamma: float,
    member: tuple[Sample, int],
) -> tuple[Floats, Floats]:
    """The dual weights, with a column for every row of the sample, and the calibration."""
    sample, index = member
    rows = np.random.default_rng(sample.seeds[index]).permutation(sample.counts[index].nonzero()[0])
    rows = rows[np.argsort(sample.y[rows], kind="stable")]
    sample_weight = sample.counts[index, rows].astype(float)
    found, calibration = fit(_Training(sample.X[rows], sample.y[rows], sample_weight, C, gamma))
    dual_weights = np.zeros((len(found), len(sample.y)))
    dual_weights[:, rows] = found
    return dual_weights, calibration


def _fit_binary(training: _Training) -> tuple[Floats, Floats]:
    """Platt scaling: a logistic regression of smoothed labels on held-out margins."""
    margins = np.full(len(training.y), np.nan)
    for rest, fold in training.splits():
        dual_weights, intercept = _solve_binary(rest)
        margins[fold] = rest.support(dual_weights).kernel_sums(training.X[fold])[0, 0] + intercept
    held_out = ~np.isnan(margins)
    positive, weights = training.y[held_out] == 1, training.sample_weight[held_out]
    n_positive, n_negative = weights[positive].sum(), weights[~positive].sum()
    targets = np.where(positive, (n_positive + 1) / (n_positive + 2), 1 / (n_negative + 2))
    features = np.column_stack([margins[held_out], np.ones(held_out.sum())])
    [[scale, shift]] = logistic_newton(features, targets, weights, _PLATT_RIDGE).coefficients
    dual_weights, intercept = _solve_binary(training)
    return scale * dual_weights, np.array([scale * intercept + shift])


def _solve_binary(training: _Training) -> tuple[Floats, float]:
    """The dual weights, (1, rows), and the intercept."""
    dual_weights = np.zeros((1, len(training.y)))
    if training.y.all() or not training.y.any():
        return dual_weights, 1.0 if training.y.any() else -1.0
    machine = training.svc()
    dual_weights[:, machine.support_] = machine.dual_coef_
    return dual_weights, machine.intercept_[0]


def _fit_pairwise(training: _Training, n_classes: int) -> tuple[Floats, Floats]:
    """The dual weights and the calibration. A class that the member lacks gets a logit of −∞."""
    features = np.full((len(training.y), n_classes, len(_PRIOR_COEFFICIENTS)), np.nan)
    for rest, fold in training.splits():
        # Holding out a class's only row leaves it no machine, which says nothing of the real one.
        rows = fold & np.isin(training.y, rest.y)
        dual_weights, intercepts = _solve_pairwise(rest, n_classes)
        sums, votes = rest.support(dual_weights).pairwise_totals(training.X[rows])[:, 0]
        features[rows] = np.stack([sums.T + intercepts, votes.T], axis=2)
    held_out, present = ~np.isnan(features[:, 0, 0]), np.unique(training.y)
    one_hot, weights = training.y[held_out, None] == present, training.sample_weight[held_out]
    of_margin, of_vote, *shifts = _calibrate(features[held_out][:, present], one_hot, weights)
    dual_weights, intercepts = _solve_pairwise(training, n_classes)
    calibrated = np.full(n_classes, -np.inf)
    calibrated[present] = of_margin * intercepts[present] + shifts
    return dual_weights, np.concatenate([[of_margin, of_vote], calibrated])


def _solve_pairwise(training: _Training, n_classes: int) -> tuple[Floats, Floats]:
    """Each row's dual weight against each class, (classes, rows), and each class's intercept.

    A class's intercept is the sum of those of its machines.
    """
    dual_weights, intercepts = np.zeros((n_classes, len(training.y))), np.zeros((n_classes,) * 2)
    present = np.unique(training.y)
    if len(present) > 1:
        machine = training.svc()
        # `dual_coef_` lists each support vector's rivals in order, skipping its class.
        slots = np.arange(len(present) - 1)[:, None]
        rivals = present[slots + (present[slots] >= training.y[machine.support_])]
        dual_weights[rivals, machine.support_] = np.abs(machine.dual_coef_)
        # A margin favours the first class of its pair, but scikit-learn flips a lone machine's.
        first, second = present[np.array(np.triu_indices(len(present), 1))]
        intercepts[first, second] = machine.intercept_ if len(present) > 2 else -machine.intercept_
    return dual_weights, (intercepts - intercepts.T).sum(axis=1)


def _calibrate(features: Floats, one_hot: Bools, weights: Floats) -> Floats:
    """The coefficients of the margin and the soft vote, and then a shift for each class."""
    n_classes = one_hot.shape[1]
    # As in Platt scaling, 1 / (the class's size + 2) of each label goes to the other classes.
    smoothing = one_hot @ (1 / (weights @ one_hot + 2))[:, None] if n_classes > 1 else 0.0
    targets = np.where(one_hot, 1 - smoothing, smoothing / max(n_classes - 1, 1))
    prior = np.concatenate([_PRIOR_COEFFICIENTS, np.zeros(n_classes)])
    ridge = np.repeat([_COEFFICIENT_RIDGE, _INTERCEPT_RIDGE], [len(_PRIOR_COEFFICIENTS), n_classes])
    return softmax_newton(features, targets, weights, ridge, prior)
