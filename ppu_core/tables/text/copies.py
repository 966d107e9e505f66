"""Rows whose texts are copies or near copies, such as one message sent with different greetings.

A model that trains on one of them knows the label of the others, so they must stay in one fold.
"""

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Ints
from ppu_core.base.groups import join_groups, linked_groups, set_apart
from ppu_core.tables.parse.columns import Column
from ppu_core.tables.text.hashing import TEXTS_PER_CHUNK, hashed_words

_MIN_PHRASE_GROUPS = 5  # A text that so many groups share is a stock phrase, and not a copy.
_MAX_NEAR_COPIES = 30  # More texts that are all alike are a form that people fill in.
_MIN_SIMILARITY = 0.6  # Jaccard's, over words and pairs of words.
_N_BANDS, _BAND_SIZE = 16, 3
_COMPARED_CHARACTERS = 600
_SEED = 0  # Fixed, so that a table always gets the same groups.


def join_copied_texts(groups: Ints, column: Column, near_among: Ints) -> Ints:
    """The groups, joined where they share a text, or where rows `near_among` nearly do."""
    is_copy = ~column.missing() & (groups_sharing(column.values, groups) < _MIN_PHRASE_GROUPS)
    groups = join_groups(groups, set_apart(column.values, ~is_copy))
    rows = near_among[is_copy[near_among]]
    if not len(rows):
        return groups
    levels, places = np.unique(column.values[rows], return_inverse=True)
    ids = -1 - np.arange(len(groups))
    ids[rows] = _near_copy_ids(column.levels[levels])[places]
    return join_groups(groups, pd.factorize(ids)[0])


def groups_sharing(codes: Ints, groups: Ints) -> Ints:
    """For each row, the number of groups in which its code occurs."""
    return pd.Series(groups).groupby(codes).transform("nunique").to_numpy()


def _near_copy_ids(texts: pd.Index) -> Ints:
    """By MinHash: a text is compared with the one before it among those that share a band."""
    starts = range(0, len(texts), TEXTS_PER_CHUNK)
    signatures = np.vstack([_signatures(texts[at : at + TEXTS_PER_CHUNK]) for at in starts])
    pairs = []
    for band in np.split(signatures, _N_BANDS, axis=1):
        order = np.lexsort(band.T)
        similarity = (signatures[order[1:]] == signatures[order[:-1]]).mean(axis=1)
        pairs.append(np.stack([order[1:], order[:-1]])[:, similarity >= _MIN_SIMILARITY])
    ids = linked_groups(len(texts), *np.hstack(pairs))
    return np.where(np.bincount(ids)[ids] > _MAX_NEAR_COPIES, len(ids) + np.arange(len(ids)), ids)


def _signatures(texts: pd.Index) -> Ints:
    words = hashed_words(texts.str[:_COMPARED_CHARACTERS].tolist())
    keys = pd.util.hash_array(words.indices.astype(np.int64)).astype(np.uint32)
    factors = np.random.default_rng(_SEED).integers(2**32, size=_N_BANDS * _BAND_SIZE, dtype="u4")
    return np.column_stack(
        [np.minimum.reduceat(keys * factor, words.indptr[:-1]) for factor in factors | 1]
    )
