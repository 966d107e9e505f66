"""Noise, variance and bias from one sample, with a reference model in the place of the truth."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import rel_entr, softmax

from ppu_core.base.arrays import Floats, as_array, as_points
from ppu_core.base.columns import column_names
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, chunks, portion, silent
from ppu_core.measures.decomposition import DECOMPOSED_LOSS, Decomposition, decompose
from ppu_core.measures.probabilities import as_members, floored
from ppu_core.models.reference import ReferenceModel
from ppu_core.models.validation import as_input_errors, encode_labels

_POINTS_PER_CHUNK = 8192


@dataclass(frozen=True)
class EstimatedTruth:
    """A reference's probabilities, (points, classes), and its likely `error` by each loss."""

    proba: Floats
    error: dict[str, Floats]

    @classmethod
    def at(
        cls, reference: ReferenceModel, points: Floats, progress: Progress = silent
    ) -> "EstimatedTruth":
        steps = chunks(len(points), _POINTS_PER_CHUNK, progress, "Asking the reference")
        proba, log, brier = map(
            np.concatenate,
            zip(*(_combine(reference.family_proba(points[part])) for part in steps), strict=True),
        )
        return cls(proba, {"log": log, "brier": brier})

    @property
    def spread(self) -> Floats:
        """About how far the likeliest class's probability may be off, as a standard deviation."""
        return np.sqrt(self.error["brier"] / 2)

    def decompose(self, proba: ArrayLike, loss: str = "log") -> Decomposition:
        """A gap to the reference counts as bias as far as it exceeds the reference's own error."""
        found = decompose(proba, self.proba, loss)
        return replace(found, bias=found.bias**2 / (found.bias + self.error[loss]).clip(1e-300))


def _combine(families: list[Floats]) -> tuple[Floats, Floats, Floats]:
    """The families' geometric mean, and their members' spread over the number of families."""
    members = [floored(family) for family in families]
    proba = softmax(np.mean([np.log(each).mean(axis=0) for each in members], axis=0), axis=1)
    mean = np.mean([each.mean(axis=0) for each in members], axis=0)
    log = sum(rel_entr(each, mean).sum(axis=2).mean(axis=0) for each in members)
    brier = sum(((each - mean) ** 2).sum(axis=2).mean(axis=0) for each in members)
    return proba, np.maximum(log, 0) / len(members) ** 2, np.divide(brier, len(members) ** 2)


def estimate_decomposition(
    proba: ArrayLike,
    X: ArrayLike,
    y: ArrayLike,
    points: ArrayLike,
    loss: str = "log",
    *,
    classes: ArrayLike | None = None,
    random_state: Any = 0,
    progress: Progress = silent,
) -> Decomposition:
    """Split the expected loss into noise, variance and bias, without knowing the truth.

    A flexible reference model is fitted on `X` and `y`, and takes the place of the true
    probabilities in `decompose`. The gap b between the members and the reference counts as a bias
    of b² / (b + e), where e is the reference's own likely error, judged by its spread.

    It cannot see a bias that the reference shares. That is likeliest far from the rows, with few
    rows, and with many features, where it also takes what the reference has not learned for noise.

    Parameters
    ----------
    proba : array-like of shape (n_members, n_points, n_classes)
        Each member's class probabilities at `points`, in the order of the sorted labels.
    X : array-like of shape (n_rows, n_features)
        The training rows. Past 10,000, a seeded sample stands in.
    y : array-like of shape (n_rows,)
        Their labels.
    points : array-like of shape (n_points, n_features)
        Where `proba` was predicted. A data frame is matched to `X` by column name.
    loss : {"log", "brier"}, default="log"
        The loss to split.
    classes : array-like, optional
        Further labels that `proba` has a column for, although `y` lacks them.
    random_state : int, RandomState or None, default=0
        The seed of the reference.
    progress : callable, optional
        Called with the share that is done and what is being done.

    Returns
    -------
    Decomposition
        `noise`, `variance`, `bias` and their `total`, each of shape (n_points,).

    Examples
    --------
    A straight boundary cannot fit a ring, although all its members agree.

    >>> import ppu_core as ppu
    >>> X, y = ppu.Toy("circular").sample(300, random_state=0)
    >>> proba = ppu.Ensemble("logistic", 16, random_state=0).fit(X, y).member_proba([[0, 0]])
    >>> found = ppu.estimate_decomposition(proba, X, y, [[0, 0]])
    >>> found.variance.round(1), found.bias.round(1)
    (array([0.]), array([0.7]))
    """
    members, loss, rows = as_members(proba), DECOMPOSED_LOSS.check(loss), as_points(X, name="X")
    points, labels = as_points(points, rows.shape[1], columns=column_names(X)), as_array(y, "y")
    if not rows.size:
        raise InputError(f"X needs at least one row and one feature, not shape {rows.shape}.")
    if labels.shape != (len(rows),):
        raise InputError(f"y must hold one label per row of X, not shape {labels.shape}.")
    known, codes = encode_labels(labels, classes)
    if members.shape[1:] != (len(points), len(known)) or not len(points):
        raise InputError(
            f"proba must have shape (members, {len(points)}, {len(known)}), for one or more points "
            f"and the classes of y, not {members.shape}."
        )
    with as_input_errors():
        reference = ReferenceModel.fit(
            rows, codes, len(known), random_state, portion(progress, 0, 0.8)
        )
    return EstimatedTruth.at(reference, points, portion(progress, 0.8, 1)).decompose(members, loss)
