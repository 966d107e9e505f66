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
