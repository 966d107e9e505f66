"""Scores as ranks: the one scale that all methods share, and how well a score separates."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata

from ppu_core.base.arrays import Floats, as_floats
from ppu_core.base.errors import InputError


def percentile(scores: ArrayLike, reference: ArrayLike) -> Floats:
    """Each score's conformal rank among the scores of ordinary rows, from 0 to 100.

    100 · (reference scores strictly below) / (n + 1): ties count against a flag, so at most 5%
    of new ordinary rows rank above 95, on average.

    >>> percentile([0, 2, 9], [1, 2, 3])
    array([ 0., 25., 75.])
    """
    scores, reference = as_floats(scores, "scores"), as_floats(reference, "reference").ravel()
    if not reference.size:
        raise InputError("reference is empty. Give the scores of some ordinary rows.")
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
    needed = int(np.ceil(recall * len(positive) - 1e-9))
    return float(np.mean(negative >= np.sort(positive)[-needed]))
