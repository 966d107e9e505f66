"""Texts as counts of hashed words, pairs of words and character n-grams."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer

from ppu_core.base.arrays import Floats, Ints

TEXTS_PER_CHUNK = 5000

# A saved model's weights mean nothing under other values of these.
N_BUCKETS = 2**18
MAX_CHARACTERS = 5000
_N_GRAMS = (2, 5)
_TOKEN = re.compile(r"\w+|[^\w\s]")

_HASHING = {"n_features": N_BUCKETS, "alternate_sign": False, "norm": None, "dtype": np.float32}


@dataclass(frozen=True, eq=False)
class HashedTexts:
    """`words` is (texts, buckets), for words and pairs of words.

    A text's character n-grams are those of its tokens, so they are kept as two factors: `tokens`,
    (texts, distinct tokens), and `n_grams`, (distinct tokens, buckets). Their product would be
    several times as large and as slow. `token_buckets` has each distinct token's bucket in `words`.
    """

    words: csr_array
    tokens: csr_array
    n_grams: csr_array
    token_buckets: Ints

    @classmethod
    def of(cls, texts: Sequence[str]) -> "HashedTexts":
        counter = CountVectorizer(analyzer=_tokens, dtype=np.float32)
        tokens, distinct = counter.fit_transform(texts), counter.get_feature_names_out()
        alone = HashingVectorizer(analyzer=lambda token: [token], **_HASHING)
        n_grams = HashingVectorizer(analyzer="char_wb", ngram_range=_N_GRAMS, **_HASHING)
        return cls(
            _sublinear(hashed_words(texts)),
            _sublinear(tokens),
            _sublinear(n_grams.transform(distinct)),
            alone.transform(distinct).indices,
        )

    def take(self, rows: Ints) -> "HashedTexts":
        return HashedTexts(self.words[rows], self.tokens[rows], self.n_grams, self.token_buckets)

    def totals(self, values: Floats, buckets: Ints) -> Floats:
        """For each of the sorted `buckets`, the sum of `values` over the texts that fill it.

        The buckets of words come first, and then those of n-grams. A text counts once for each of
        its tokens that has the n-gram.
        """
        words, n_grams = self.only(buckets)
        by_token = self.tokens.sign().T @ values
        return np.concatenate([words.sign().T @ values, n_grams.sign().T @ by_token])

    def frequencies(self) -> Floats:
        return self.totals(np.ones(self.words.shape[0]), np.arange(2 * N_BUCKETS))

    def only(self, buckets: Ints) -> tuple[csr_array, csr_array]:
        """Copies of `words` and `n_grams` with just these sorted buckets."""
        split = np.searchsorted(buckets, N_BUCKETS)
        return self.words[:, buckets[:split]], self.n_grams[:, buckets[split:] - N_BUCKETS]


class TfIdf:
    """The matrix (texts, chosen buckets), in which words and n-grams each have about unit norm."""

    def __init__(self, texts: HashedTexts, buckets: Ints, idf: Floats) -> None:
        words, n_grams = texts.only(buckets)
        self._split = split = words.shape[1]
        idf = idf.astype(np.float32)
        words.data *= idf[words.indices]
        n_grams.data *= idf[split + n_grams.indices]
        self._n_grams = n_grams
        self._words = _normalised(words, np.ones(split, np.float32))
        self._tokens = _normalised(texts.tokens, n_grams.power(2).sum(axis=1))

    def times(self, weights: Floats) -> Floats:
        """From (buckets, outputs) to (texts, outputs)."""
        by_token = self._n_grams @ weights[self._split :]
        return self._words @ weights[: self._split] + self._tokens @ by_token

    def transposed_times(self, values: Floats) -> Floats:
        """From (texts, outputs) to (buckets, outputs)."""
        return np.vstack([self._words.T @ values, self._n_grams.T @ (self._tokens.T @ values)])


def hashed_words(texts: Sequence[str]) -> csr_array:
    """Counts of words and pairs of words, (texts, buckets). No text is without one."""
    return HashingVectorizer(analyzer=_words_and_pairs, **_HASHING).transform(texts)


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(text, 0, MAX_CHARACTERS) or [""]


def _words_and_pairs(text: str) -> list[str]:
    tokens = _tokens(text)
    return [*tokens, *map(" ".join, pairwise(tokens))]


def _sublinear(counts: csr_array) -> csr_array:
    counts = csr_array(counts)
    counts.sort_indices()  # So that a text's sums run in one order, whatever texts come with it.
    counts.data = 1 + np.log(counts.data)
    return counts


def _normalised(matrix: csr_array, squared_sizes: Floats) -> csr_array:
    norms = np.sqrt(matrix.power(2) @ squared_sizes)
    data = matrix.data / np.repeat(np.where(norms > 0, norms, 1), np.diff(matrix.indptr))
    return csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)
