"""A linear model of one column's text, whose scores take the text's place among the features."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.tables.parse.columns import Column
from ppu_core.tables.text.hashing import TEXTS_PER_CHUNK, HashedTexts, TfIdf

_PENALTY = 10.0
_TOLERANCE, _MAX_STEPS = 0.01, 50
# The buckets that one text alone fills would all get its weight, and so spell it out.
_MIN_TEXTS = 2
_MAX_WEIGHTS, _MAX_BUCKETS = 1_500_000, 200_000  # About 3 MB.


@dataclass(frozen=True, eq=False)
class TextScorer:
    """Ridge regression on TF-IDF. `weights` is (buckets, outputs), for the sorted `buckets`."""

    buckets: Ints
    idf: Floats
    weights: Floats

    @classmethod
    def fit(cls, texts: HashedTexts, rows: Ints, targets: Floats, share: float = 1) -> "TextScorer":
        """`rows` has a place in `texts` for each row of `targets`, and may repeat one.

        A fit on a `share` of the rows has that share of the penalty, which keeps its scores on the
        scale of a fit on all of them.
        """
        distinct, copies, counts = np.unique(rows, return_inverse=True, return_counts=True)
        texts, n_outputs = texts.take(distinct), targets.shape[1]
        frequencies = texts.frequencies()
        usable = np.flatnonzero(frequencies >= _MIN_TEXTS)
        commonest = np.argsort(-frequencies[usable], kind="stable")
        buckets = np.sort(usable[commonest[: min(_MAX_BUCKETS, _MAX_WEIGHTS // n_outputs)]])
        frequencies, n_texts = frequencies[buckets], len(distinct)
        idf = (1 + np.log((1 + n_texts) / (1 + frequencies.clip(max=n_texts)))).astype(np.float16)
        # Copies count as one text with their mean target, since they may be one record.
        means = np.zeros((n_texts, n_outputs), np.float32)
        np.add.at(means, copies, targets / counts[copies, None])
        relevance = _relevance(texts, buckets, frequencies / n_texts, means)
        weights = _ridge(TfIdf(texts, buckets, idf), means, relevance / share)
        return cls(buckets.astype(np.int32), idf, weights.astype(np.float16))

    def __call__(self, texts: HashedTexts) -> Floats:
        """(texts, outputs)."""
        return TfIdf(texts, self.buckets, self.idf).times(self.weights.astype(np.float32))


@dataclass(frozen=True, eq=False)
class TextModel:
    """Turns the table's column `name` into features, each row by its own text alone.

    They are a score for each class, or one for two classes, and the share of the text's words that
    are not `familiar`, which is a flag for each bucket. It holds no text and nothing about a row.
    """

    name: str
    scorer: TextScorer
    familiar: Bools

    def values(self, column: Column) -> Floats:
        """(rows, features) for a column of categories, whose levels are the texts."""
        used = np.unique(column.values[~column.missing()])
        # A blank's code is -1, which picks the last row.
        by_level = np.full((len(column.levels) + 1, self.scorer.weights.shape[1] + 1), np.nan)
        for start in range(0, len(used), TEXTS_PER_CHUNK):
            part = used[start : start + TEXTS_PER_CHUNK]
            texts = HashedTexts.of(column.levels[part].tolist())
            by_level[part, :-1] = self.scorer(texts)
            by_level[part, -1] = unfamiliar_share(texts, self.familiar)
        return by_level[column.values]

    def columns(self, values: Floats) -> list[Column]:
        """The features with these values. The first has the name of the table's column."""
        # No column of a table can be named so, since names are trimmed.
        names = [self.name, *(f" {self.name} {at}" for at in range(1, values.shape[1]))]
        return [
            Column(name, "text", feature.copy(), derived_from=self.name)
            for name, feature in zip(names, values.T, strict=True)
        ]


def unfamiliar_share(texts: HashedTexts, familiar: Bools) -> Floats:
    """Of each text's distinct tokens. It is high for another language or another subject."""
    present = texts.tokens.sign()
    return present @ ~familiar[texts.token_buckets] / present.sum(axis=1)


def _relevance(texts: HashedTexts, buckets: Ints, rates: Floats, targets: Floats) -> Floats:
    """(buckets, outputs): about 1 where the two are unrelated, and growing with their χ².

    A few words carry most of a label, and without this the many others would drown them.
    `rates` are the buckets' frequencies per text.
    """
    by_chance = rates + rates**2  # An n-gram may count several times in a text.
    squares = (targets**2).sum(axis=0)
    chi2 = texts.totals(targets, buckets) ** 2 / np.where(squares, squares, 1)
    return np.sqrt((1 + chi2 / by_chance[:, None]) / 2).astype(np.float32)


def _ridge(X: TfIdf, targets: Floats, relevance: Floats) -> Floats:
    """The weights, with each one's penalty divided by its `relevance`.

    The dual problem is solved for all outputs at once, by conjugate gradients.
    """

    def weights(dual: Floats) -> Floats:
        return relevance * X.transposed_times(dual.reshape(targets.shape))

    def product(dual: Floats) -> Floats:
        return X.times(weights(dual)).ravel() + _PENALTY * dual

    system = LinearOperator((targets.size, targets.size), product, dtype=np.float32)
    dual, _ = cg(system, targets.ravel(), rtol=_TOLERANCE, maxiter=_MAX_STEPS)
    return weights(dual)
