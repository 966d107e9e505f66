"""How unlike the labelled rows a row is, and in which column."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Bools, Floats, Ints
from ppu_core.base.progress import Progress, chunks
from ppu_core.measures.data_gap import N_NEIGHBORS, TrainingRows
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


@dataclass(frozen=True, eq=False)
class Novelty:
    """The data gap as a percentile of labelled rows' gaps, each measured outside its group.

    Gaps are measured to the `features` of a `sample` of the labelled rows, which have these `gaps`
    themselves, widest in these `columns`. `groups` has an id per labelled row, if any share one
    without being equal. Dates and the time column add no distance, since new rows are expected to
    differ in them.
    """

    encoder: Encoder
    sample: Ints
    features: Features
    groups: Ints | None
    usual: Mapping[str, UsualValues]
    gaps: Floats
    columns: Ints

    @classmethod
    def fit(
        cls,
        training: TrainingData,
        progress: Progress,
        like: "Novelty | None" = None,
        without: Collection[str] = (),
    ) -> "Novelty":
        """`like` lends what it found usual. The columns named in `without` play no part."""
        everything = like.features if like else training.sampled()
        times = [c.name for c in everything if c.kind == "date" or c.name == training.time]
        counted = everything.without([*times, *without])
        encoder = Encoder.fit(counted if counted.names else everything)
        # Copies of a row are at distance zero, which never counts, so only the rest need care.
        is_grouped = training.group_column or training.link
        if like:
            usual = {name: each for name, each in like.usual.items() if name not in without}
        else:
            usual = {
                c.name: UsualValues.of(c, training.labelled, training.groups, c.name in times)
                for c in training.features
            }
        groups, unknown = training.groups if is_grouped else None, np.empty(0)
        found = cls(
            encoder, training.sample, everything, groups, usual, unknown, unknown.astype(int)
        )
        own = np.arange(len(training.sample))
        gaps, columns = found._gaps(everything, own, found._groups_of(found.sample), progress)
        return replace(found, gaps=gaps, columns=columns)

    def percentiles(self, rows: Ints) -> Floats:
        """Of these labelled rows, which are in the sample."""
        return percentile(self.gaps[np.searchsorted(self.sample, rows)], self.gaps)

    @cached_property
    def _X(self) -> Floats:
        return self.encoder.dense(self.features)

    @cached_property
    def _search(self) -> TrainingRows:
        return TrainingRows(self._X, groups=self._groups_of(self.sample))

    def _groups_of(self, rows: Ints, held_out: bool = True) -> Ints | None:
        return self.groups[rows] if held_out and self.groups is not None else None

    def measure(
        self, features: Features, rows: Ints, held_out: bool, progress: Progress
    ) -> NoveltyScores:
        """With `held_out`, the rows are labelled ones, and are not compared with their group."""
        gaps, columns = np.empty(len(rows)), np.empty(len(rows), np.int32)
        known = np.isin(rows, self.sample) & held_out
        places = np.searchsorted(self.sample, rows[known])
        gaps[known], columns[known] = self.gaps[places], self.columns[places]
        others, groups = rows[~known], self._groups_of(rows[~known], held_out)
        gaps[~known], columns[~known] = self._gaps(features, others, groups, progress)
        ranks = percentile(gaps, self.gaps)
        # A small table has no 99th percentile, but a row can still be beyond all of it.
        count = len(self.sample)
        far = ranks > min(FAR_PERCENTILE, 100 * (count - 0.5) / (count + 1))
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
        X, groups = self.encoder.dense(features, rows), self._groups_of(rows, held_out)
        distances, found = self._search.nearest(X, N_NEIGHBORS.default, groups=groups)
        return distances[0], self.sample[found[0]]

    def _gaps(
        self, features: Features, rows: Ints, groups: Ints | None, progress: Progress
    ) -> tuple[Floats, Ints]:
        names = self.encoder.dense_sources
        starts = np.flatnonzero(~pd.Index(names).duplicated())
        sources = pd.Index(self.features.names).get_indexer(names)[starts]
        gaps, columns = np.empty(len(rows)), np.empty(len(rows), np.int32)
        size = int(np.clip(_NUMBERS_PER_CHUNK // self._X.shape[1], *_ROWS_PER_CHUNK))
        for part in chunks(len(rows), size, progress, "Finding each row's neighbours"):
            X = self.encoder.dense(features, rows[part])
            theirs = None if groups is None else groups[part]
            distances, found = self._search.nearest(X, N_NEIGHBORS.default, groups=theirs)
            apart = sum((self._X[neighbour] - X) ** 2 for neighbour in found.T)
            widest = np.add.reduceat(apart, starts, axis=1).argmax(axis=1)
            gaps[part], columns[part] = distances.mean(axis=1), sources[widest]
        return gaps, columns
