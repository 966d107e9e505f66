"""How unlike the labelled rows a row is, and in which column."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.progress import Progress, chunks
from ppu_core.measures.data_gap import MAX_ROWS, N_NEIGHBORS, TrainingRows
from ppu_core.measures.evaluation.ranks import percentile
from ppu_core.scoring.model.training_data import TrainingData
from ppu_core.scoring.model.usual_values import UsualValues
from ppu_core.tables.encoding import Encoder
from ppu_core.tables.parse.columns import Features

FAR_PERCENTILE = 99
NO_COLUMN = -1

_NUMBERS_PER_CHUNK = 2**20
_ROWS_PER_CHUNK = (1024, 16_384)


@dataclass(frozen=True)
class NoveltyScores:
    """Per row. `column` is the place, among the features, of the one that sets it apart most.

    It is `NO_COLUMN` unless that feature's value is unusual in itself.
    """

    percentile: Floats
    far: Bools
    column: Ints


class Novelty:
    """The data gap as a percentile of labelled rows' gaps, each measured outside its group.

    Dates and the time column add no distance, since new rows are expected to differ in them.
    Nor do the columns named in `without`.
    """

    def __init__(
        self, training: TrainingData, progress: Progress, without: Collection[str] = ()
    ) -> None:
        everything, labelled = training.table.features, training.labelled
        times = [c.name for c in everything if c.kind == "date" or c.name == training.time]
        features = everything.without([*times, *without])
        features = features if features.names else everything
        self._groups, self._encoder = training.groups, Encoder.fit(features, labelled)
        self._starts = np.flatnonzero(~pd.Index(self._encoder.dense_sources).duplicated())
        self._sources = pd.Index(training.table.features.names).get_indexer(
            self._encoder.dense_sources
        )
        rng = np.random.default_rng(training.job.random_state)
        self._sample = np.sort(rng.permutation(labelled)[:MAX_ROWS])
        self._X = self._encoder.dense(features, self._sample)
        # Copies of a row are at distance zero, which never counts, so only the rest need care.
        self._grouped = training.table.column_groups is not None or training.link is not None
        self._search = TrainingRows(self._X, groups=self._groups[self._sample])
        self._sample_gaps, self._sample_columns = self._gaps(features, self._sample, True, progress)
        self.usual = {
            column.name: UsualValues.of(column, labelled, self._groups, column.name in times)
            for column in everything.without(without)
        }
        # A small table has no 99th percentile, but a row can still be beyond all of it.
        count = len(self._sample)
        self._far_above = min(FAR_PERCENTILE, 100 * (count - 0.5) / (count + 1))

    def measure(
        self, features: Features, rows: Ints, held_out: bool, progress: Progress
    ) -> NoveltyScores:
        """With `held_out`, the rows are labelled ones, and are not compared with their group."""
        gaps, columns = np.empty(len(rows)), np.empty(len(rows), np.int32)
        known = np.isin(rows, self._sample) & held_out
        places = np.searchsorted(self._sample, rows[known])
        gaps[known], columns[known] = self._sample_gaps[places], self._sample_columns[places]
        gaps[~known], columns[~known] = self._gaps(features, rows[~known], held_out, progress)
        ranks = percentile(gaps, self._sample_gaps)
        far = ranks > self._far_above
        named = np.full(len(rows), NO_COLUMN, np.int32)
        outside_any = np.zeros(len(rows), bool)
        for place, column in enumerate(features):
            if usual := self.usual.get(column.name):
                widest = np.flatnonzero((columns == place) & ~outside_any)
                named[widest[usual.rare(column.take(rows[widest]))]] = place
                outside = usual.outside(column.take(rows), held_out)
                named[outside], outside_any = place, outside_any | outside
        return NoveltyScores(ranks, far | outside_any, named)

    def neighbours(self, features: Features, row: int, held_out: bool) -> tuple[Floats, Ints]:
        """Distances to the nearest labelled rows, and their places in the labelled table."""
        rows = np.array([row])
        distances, found = self._nearest(self._encoder.dense(features, rows), rows, held_out)
        return distances[0], self._sample[found[0]]

    def _nearest(self, X: Floats, rows: Ints, held_out: bool) -> tuple[Floats, Ints]:
        groups = self._groups[rows] if held_out and self._grouped else None
        return self._search.nearest(X, N_NEIGHBORS.default, groups=groups)

    def _gaps(
        self, features: Features, rows: Ints, held_out: bool, progress: Progress
    ) -> tuple[Floats, Ints]:
        gaps, columns = np.empty(len(rows)), np.empty(len(rows), np.int32)
        size = int(np.clip(_NUMBERS_PER_CHUNK // self._X.shape[1], *_ROWS_PER_CHUNK))
        for part in chunks(len(rows), size, progress, "Finding each row's neighbours"):
            X = self._encoder.dense(features, rows[part])
            distances, found = self._nearest(X, rows[part], held_out)
            apart = sum((self._X[neighbour] - X) ** 2 for neighbour in found.T)
            widest = np.add.reduceat(apart, self._starts, axis=1).argmax(axis=1)
            gaps[part], columns[part] = distances.mean(axis=1), self._sources[self._starts[widest]]
        return gaps, columns
