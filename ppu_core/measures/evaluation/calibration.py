"""Whether probabilities mean what they say, and the temperature that brings them closer."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.declarations import Number
from ppu_core.measures.evaluation.forecasts import as_forecasts, with_outcomes
from ppu_core.measures.losses import LOSSES
from ppu_core.measures.probabilities import TIE, TINY

_N_BINS = Number("n_bins", "Bins", 10, 1, 100, maximum=1_000_000)
_TEMPERATURE = Number("temperature", "Temperature", 1.0, 0.01, 100.0, minimum=1e-6)
# As in scikit-learn. The members' higher floor would hide the worst overconfidence.
_LOG_LOSS_FLOOR = float(np.finfo(np.float64).eps)


@dataclass(frozen=True, eq=False)
class ReliabilityCurve:
    """The points of a reliability diagram: one for each bin of confidence that holds a row.

    Attributes
    ----------
    confidence : ndarray of shape (n_filled_bins,)
        The mean probability of the predicted class, in rising order.
    accuracy : ndarray of shape (n_filled_bins,)
        The share of those predictions that are right.
    count : ndarray of shape (n_filled_bins,)
        The number of rows.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> ppu.reliability_curve([[0.9, 0.1], [0.1, 0.9]], [0, 0])
    ReliabilityCurve(confidence=array([0.9]), accuracy=array([0.5]), count=array([2]))
    """

    confidence: Floats
    accuracy: Floats
    count: Ints


def reliability_curve(
    proba: ArrayLike, y: ArrayLike, *, n_bins: int = 10, classes: ArrayLike | None = None
) -> ReliabilityCurve:
    """Group predictions by their confidence, and find how often each group is right.

    A prediction is the most probable class, and its confidence is that probability. A calibrated
    model's accuracy equals its confidence in every group.

    Parameters
    ----------
    proba : array-like of shape (n_rows, n_classes)
        The probabilities that a model gave to rows that it did not train on.
    y : array-like of shape (n_rows,) or (n_rows, n_classes)
        The labels. Where the true probabilities are known, give those, and the luck of the
        labels drops out.
    n_bins : int, default=10
        The number of bins of equal width from 0 to 1. Each includes its upper edge.
    classes : array-like of shape (n_classes,), optional
        The label of each column, such as `model.classes_`. By default 0, 1, and so on.

    Returns
    -------
    ReliabilityCurve
        The `confidence`, `accuracy` and `count` of each bin that is not empty.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> curve = ppu.reliability_curve([[0.6, 0.4], [0.9, 0.1], [0.1, 0.9]], [0, 0, 0])
    >>> curve.confidence, curve.accuracy
    (array([0.6, 0.9]), array([1. , 0.5]))
    """
    n_bins = _N_BINS.check(n_bins)
    proba, outcomes = with_outcomes(proba, y, classes)
    predicted = np.arange(len(proba)), proba.argmax(axis=1)
    confidence, right = proba[predicted], outcomes[predicted]
    bins = np.searchsorted(np.arange(1, n_bins) / n_bins + TIE, confidence)
    count = np.bincount(bins)
    filled = count > 0
    stated, earned = (np.bincount(bins, each)[filled] for each in (confidence, right))
    return ReliabilityCurve(stated / count[filled], earned / count[filled], count[filled])


def calibration_error(
    proba: ArrayLike, y: ArrayLike, *, n_bins: int = 10, classes: ArrayLike | None = None
) -> float:
    """Compute the expected calibration error (ECE) of the predicted class.

    It is the mean gap of `reliability_curve`::

        Σ_bins (share of the rows) · |accuracy − confidence|

    It is not a proper scoring rule: a model that always states the classes' overall shares scores
    0. With few rows it is above 0 by chance, even for the true probabilities.

    Parameters
    ----------
    proba : array-like of shape (n_rows, n_classes)
        The probabilities that a model gave to rows that it did not train on.
    y : array-like of shape (n_rows,) or (n_rows, n_classes)
        The labels. Where the true probabilities are known, give those, and the luck of the
        labels drops out.
    n_bins : int, default=10
        The number of bins of equal width from 0 to 1. Each includes its upper edge.
    classes : array-like of shape (n_classes,), optional
        The label of each column, such as `model.classes_`. By default 0, 1, and so on.

    Returns
    -------
    float
        From 0, which is calibrated, to 1.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> ppu.calibration_error([[0.9, 0.1], [0.1, 0.9]], [0, 0])
    0.4
    """
    curve = reliability_curve(proba, y, n_bins=n_bins, classes=classes)
    return float(np.average(np.abs(curve.accuracy - curve.confidence), weights=curve.count))


def log_loss(proba: ArrayLike, y: ArrayLike, *, classes: ArrayLike | None = None) -> float:
    """Compute the mean of −log(probability of the label), which is also called cross-entropy.

    It is a strictly proper scoring rule: only the true probabilities minimise its expectation.
    As in scikit-learn, a probability of zero costs about 36 nats and not infinity.

    Parameters
    ----------
    proba : array-like of shape (n_rows, n_classes)
        The probabilities that a model gave to rows that it did not train on.
    y : array-like of shape (n_rows,) or (n_rows, n_classes)
        The labels. Where the true probabilities are known, give those, and the luck of the
        labels drops out.
    classes : array-like of shape (n_classes,), optional
        The label of each column, such as `model.classes_`. By default 0, 1, and so on.

    Returns
    -------
    float
        The loss in nats. Lower is better.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> round(ppu.log_loss([[0.5, 0.5]], ["no"], classes=["no", "yes"]), 3)
    0.693
    """
    proba, outcomes = with_outcomes(proba, y, classes)
    return _expected(-np.log(np.maximum(proba, _LOG_LOSS_FLOOR)), outcomes)


def brier_score(proba: ArrayLike, y: ArrayLike, *, classes: ArrayLike | None = None) -> float:
    """Compute the mean squared distance between the probabilities and the one-hot label.

    It is a strictly proper scoring rule: only the true probabilities minimise its expectation.
    The squares are summed over all classes, so with two classes it is twice the default of
    scikit-learn's `brier_score_loss`.

    Parameters
    ----------
    proba : array-like of shape (n_rows, n_classes)
        The probabilities that a model gave to rows that it did not train on.
    y : array-like of shape (n_rows,) or (n_rows, n_classes)
        The labels. Where the true probabilities are known, give those, and the luck of the
        labels drops out.
    classes : array-like of shape (n_classes,), optional
        The label of each column, such as `model.classes_`. By default 0, 1, and so on.

    Returns
    -------
    float
        From 0 to 2. Lower is better.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> ppu.brier_score([[0.75, 0.25]], [0])
    0.125
    """
    proba, outcomes = with_outcomes(proba, y, classes)
    return _expected(LOSSES["brier"].per_label(proba), outcomes)


def apply_temperature(proba: ArrayLike, temperature: float) -> Floats:
    """Soften or sharpen probabilities, as dividing a network's logits by a temperature does.

    The result is softmax(log(proba) / temperature). The order of a row's classes stays the same,
    and a probability of zero stays zero.

    Parameters
    ----------
    proba : array-like of shape (n_rows, n_classes)
        The probabilities.
    temperature : float
        Above 1 softens them, and below 1 sharpens them. It must be at least 1e-6.

    Returns
    -------
    ndarray of shape (n_rows, n_classes)
        The new probabilities.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> ppu.apply_temperature([[0.9, 0.1]], 2)
    array([[0.75, 0.25]])
    """
    return _tempered(as_forecasts(proba), _TEMPERATURE.check(temperature))


def fit_temperature(proba: ArrayLike, y: ArrayLike, *, classes: ArrayLike | None = None) -> float:
    """Find the temperature at which held-out rows have the lowest log loss.

    A label that was given a probability of exactly zero is left out, since no temperature
    changes its loss.

    Parameters
    ----------
    proba : array-like of shape (n_rows, n_classes)
        The probabilities that a model gave to rows that it did not train on.
    y : array-like of shape (n_rows,) or (n_rows, n_classes)
        The labels. Where the true probabilities are known, give those, and the luck of the
        labels drops out.
    classes : array-like of shape (n_classes,), optional
        The label of each column, such as `model.classes_`. By default 0, 1, and so on.

    Returns
    -------
    float
        The temperature for `apply_temperature`, from 0.01 to 100. Above 1, the model was
        overconfident. It is 1 if the temperature makes no difference, and otherwise 0.01 if
        every prediction is right.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> round(ppu.fit_temperature([[0.9, 0.1]] * 4, [0, 0, 0, 1]), 3)
    2.0
    """
    proba, outcomes = with_outcomes(proba, y, classes)
    outcomes = outcomes * (proba > 0)
    weights = outcomes.sum(axis=1, keepdims=True)
    logits = np.log(np.maximum(proba / proba.max(axis=1, keepdims=True), TINY))

    def gradient(temperature: float) -> float:
        """With respect to 1 / temperature, in which the loss is convex."""
        return float(np.sum((weights * _tempered(proba, temperature) - outcomes) * logits))

    low, high = _TEMPERATURE.low, _TEMPERATURE.high
    at_low, at_high = gradient(low), gradient(high)
    if at_low == at_high:
        return 1.0
    if at_low <= 0 or at_high >= 0:
        return low if at_low <= 0 else high
    return float(brentq(gradient, low, high))


def _tempered(proba: Floats, temperature: float) -> Floats:
    powers = (proba / proba.max(axis=1, keepdims=True)) ** (1 / temperature)
    return powers / powers.sum(axis=1, keepdims=True)


def _expected(per_label: Floats, outcomes: Floats) -> float:
    return float(np.sum(per_label * outcomes) / len(outcomes))
