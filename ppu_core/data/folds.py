"""Folds that keep related rows together."""

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Ints


def assign_folds(groups: Ints, y: Ints, n_folds: int, rng: np.random.Generator) -> Ints:
    """A fold per row, stratified by class, with every group in one fold.

    The groups are sorted by their rarest class and their size, and go to the folds in turn.
    scikit-learn's `StratifiedGroupKFold` does much the same with a Python step per group.
    """
    ids = pd.factorize(groups)[0]
    sizes, rarity = np.bincount(ids), np.bincount(y).argsort(kind="stable").argsort()
    rarest = np.full(len(sizes), len(rarity))
    np.minimum.at(rarest, ids, rarity[y])
    order = np.lexsort((rng.random(len(sizes)), np.log2(sizes).astype(int), rarest))
    return rng.permutation(n_folds)[order.argsort() % n_folds][ids]
