"""How unlike the labelled rows a row is, and in which column."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.progress import Progress, chunks
from ppu_core.data.tables.columns import Column, Features
from ppu_core.data.tables.encoding import Encoder
from ppu_core.measures.distance import MOST_ROWS, N_NEIGHBORS, TrainingRows
from ppu_core.measures.ranks import percentile
from ppu_core.scoring.problem import Problem

FAR_PERCENTILE = 99

_RARELY_UNSEEN = 0.02
_BEYOND_RANGE = 0.5  # Of the training rows' range in that column.
_NUMBERS_PER_CHUNK = 2**20


@dataclass(frozen=True)
class Strangeness:
    """Per row. `column` is the place, among the features, of the one that sets it apart most."""

    percentile: Floats
    far: Bools
    column: Ints


class Novelty:
    """The data gap as a percentile of labelled rows' gaps, each measured outside its own unit."""

    def __init__(self, problem: Problem, progress: Progress) -> None:
        features, labelled = problem.timeless(problem.table.features), problem.labelled
        self._units, self._encoder = problem.units, Encoder.fit(features, labelled)
        self._starts = np.flatnonzero(~pd.Index(self._encoder.dense_sources).duplicated())
        self._sources = pd.Index(problem.table.features.names).get_indexer(
            self._encoder.dense_sources
        )
        rng = np.random.default_rng(problem.job.random_state)
        self._sample = np.sort(rng.permutation(labelled)[:MOST_ROWS])
        self._X = self._encoder.dense(features, self._sample)
        # Copies of a row are at distance zero, which is never counted, so only groups need care.
        self._grouped = problem.table.groups is not None
        self._search = TrainingRows(self._X, groups=self._units[self._sample])
        self._sample_gaps, self._sample_columns = self._gaps(features, self._sample, True, progress)
        self._usual = {c.name: _usual_values(c, labelled, self._units) for c in features}
        # A small table has no 99th percentile, but a row can still be beyond all of it.
        count = len(self._sample)
        self._far_above = min(FAR_PERCENTILE, 100 * (count - 0.5) / (count + 1))

    def measure(
        self, features: Features, rows: Ints, held_out: bool, progress: Progress
    ) -> Strangeness:
        """With `held_out`, the rows are labelled ones, and are not compared with their own unit."""
        gaps, columns = np.empty(len(rows)), np.empty(len(rows), np.int32)
        known = np.isin(rows, self._sample) & held_out
        places = np.searchsorted(self._sample, rows[known])
        gaps[known], columns[known] = self._sample_gaps[places], self._sample_columns[places]
        gaps[~known], columns[~known] = self._gaps(features, rows[~known], held_out, progress)
        ranks = percentile(gaps, self._sample_gaps)
        far = ranks > self._far_above
        for place, column in enumerate(features):
            if usual := self._usual.get(column.name):
                outside = usual.outside(column.values[rows], held_out)
                far[outside], columns[outside] = True, place
        return Strangeness(ranks, far, columns)

    def neighbours(self, features: Features, row: int, held_out: bool) -> tuple[Floats, Ints]:
        """Distances to the nearest labelled rows, and their places in the labelled table."""
        rows = np.array([row])
        distances, found = self._nearest(self._encoder.dense(features, rows), rows, held_out)
        return distances[0], self._sample[found[0]]

    def _nearest(self, X: Floats, rows: Ints, held_out: bool) -> tuple[Floats, Ints]:
        groups = self._units[rows] if held_out and self._grouped else None
        return self._search.nearest(X, N_NEIGHBORS.default, groups=groups)

    def _gaps(
        self, features: Features, rows: Ints, held_out: bool, progress: Progress
    ) -> tuple[Floats, Ints]:
        gaps, columns = np.empty(len(rows)), np.empty(len(rows), np.int32)
        size = int(np.clip(_NUMBERS_PER_CHUNK // self._X.shape[1], 1024, 16_384))
        for part in chunks(len(rows), size, progress, "Finding each row's neighbours"):
            X = self._encoder.dense(features, rows[part])
            distances, found = self._nearest(X, rows[part], held_out)
            apart = sum((self._X[neighbour] - X) ** 2 for neighbour in found.T)
            widest = np.add.reduceat(apart, self._starts, axis=1).argmax(axis=1)
            gaps[part], columns[part] = distances.mean(axis=1), self._sources[self._starts[widest]]
        return gaps, columns


@dataclass(frozen=True)
class _Range:
    low: float
    high: float

    def outside(self, values: Floats, held_out: bool) -> Bools:
        return (values < self.low) | (values > self.high)


@dataclass(frozen=True)
class _Levels:
    """How many units have each level; the last entry is for levels that training lacks."""

    n_units: Ints

    def outside(self, codes: Ints, held_out: bool) -> Bools:
        return (codes >= 0) & (self.n_units.take(codes, mode="clip") <= held_out)


def _usual_values(column: Column, labelled: Ints, units: Ints) -> _Range | _Levels:
    values, anything = column.values[labelled], _Range(-np.inf, np.inf)
    if column.is_categorical:
        size, filled = len(column.levels) + 1, values >= 0
        pairs = pd.unique(units[labelled][filled].astype(np.int64) * size + values[filled])
        levels = _Levels(np.bincount(pairs % size, minlength=size))
        unseen = levels.outside(values, held_out=True)
        return levels if unseen.sum() <= max(1, _RARELY_UNSEEN * len(values)) else anything
    known = values[~np.isnan(values)].clip(-1e300, 1e300)
    if not len(known):
        return anything
    margin = _BEYOND_RANGE * np.ptp(known)
    infinite = np.isinf(values).any()
    return anything if infinite else _Range(known.min() - margin, known.max() + margin)
