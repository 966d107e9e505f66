"""Scores as ranks: the one scale that all methods share, and how well a score separates."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata

from ppu_core.base.arrays import Floats, as_floats
from ppu_core.base.errors import InputError

_ROUNDING = 1e-9  # Keeps a product that is whole, but for rounding, from being rounded up.


def percentile(scores: ArrayLike, reference: ArrayLike) -> Floats:
    """Turn scores into conformal ranks among reference scores, on a scale of 0 to 100.

    With n reference scores, the rank is::

        100 · (number of reference scores strictly below the score) / (n + 1)

    Ties lower the rank. So, on average, at most 5% of new rows that are drawn like the reference
    rows rank above 95.

    Parameters
    ----------
    scores : array-like of any shape
        The scores to rank, from any method.
    reference : array-like of shape (n_reference,)
        The same method's scores for in-distribution rows that the model did not train on.

    Returns
    -------
    ndarray of the same shape as `scores`
        The ranks, from 0 to just under 100.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> ppu.percentile([0, 2, 9], [1, 2, 3])
    array([ 0., 25., 75.])
    """
    scores, reference = as_floats(scores, "scores"), as_floats(reference, "reference").ravel()
    if not reference.size:
        raise InputError("reference is empty. Give the scores of some reference rows.")
    if np.isnan(scores).any() or np.isnan(reference).any():
        raise InputError("scores and reference must hold no NaN. Drop those rows.")
    return 100 * np.searchsorted(np.sort(reference), scores, side="left") / (len(reference) + 1)


def auroc(positive: Floats, negative: Floats) -> float:
    """The chance that a positive outscores a negative, ties counting half; NaN if one is empty."""
    if not len(positive) or not len(negative):
        return np.nan
    ranks = rankdata(np.concatenate([positive, negative]))[: len(positive)]
    return float((ranks.mean() - (len(positive) + 1) / 2) / len(negative))


def rank_agreement(first: Floats, second: Floats) -> float:
    """Spearman's correlation; NaN if either is constant."""
    if not np.ptp(first) or not np.ptp(second):
        return np.nan
    return float(np.corrcoef(rankdata(first), rankdata(second))[0, 1])


def false_positive_rate(positive: Floats, negative: Floats, recall: float = 0.95) -> float:
    """The share of negatives above the highest threshold that gets `recall` of the positives."""
    needed = int(np.ceil(recall * len(positive) - _ROUNDING))
    return float(np.mean(negative >= np.sort(positive)[-needed]))
