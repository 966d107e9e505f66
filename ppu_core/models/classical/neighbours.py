"""Nearest neighbours. Members that share their rows share one neighbour search."""

from dataclasses import dataclass

import numpy as np
from sklearn.neighbors import NearestNeighbors

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.progress import Progress
from ppu_core.models.parallel import map_members
from ppu_core.models.resamples import Resamples, Sample


class Neighbours:
    def __init__(self, sample: Sample, n_classes: int, n_neighbors: int) -> None:
        self._search = NearestNeighbors().fit(sample.X)
        self._y, self._n_classes = sample.y, n_classes
        self._k = min(n_neighbors, len(sample.y))
        self._copies = np.ascontiguousarray(
            sample.counts.T.clip(max=self._k), np.min_scalar_type(self._k)
        )

    def proba(self, points: Floats) -> Floats:
        # A bootstrap skips rows, so look further than k; the rare miss looks further again.
        reach = self._k if self._copies.all() else self._k + 4 * int(np.sqrt(self._k)) + 4
        return (self._votes(points, reach) / self._k).transpose(2, 1, 0)

    def _votes(self, points: Floats, reach: int) -> Ints:
        """The labels of each member's k nearest copies, counted: (classes, points, members)."""
        nearest = self._search.kneighbors(points, min(reach, len(self._y)), return_distance=False)
        wanted = np.full((len(points), self._copies.shape[1]), self._k, self._copies.dtype)
        votes = np.zeros((self._n_classes, *wanted.shape), wanted.dtype)
        for rows in nearest.T:
            taken = np.minimum(self._copies[rows], wanted)
            wanted -= taken
            votes[self._y[rows], np.arange(len(points))] += taken
        short = wanted.any(axis=1)
        if short.any():
            votes[:, short] = self._votes(points[short], 2 * reach)
        return votes


@dataclass(frozen=True)
class Searches:
    """One per sample. Fresh members have many, which run side by side."""

    searches: list[Neighbours]

    def proba(self, points: Floats) -> Floats:
        return np.concatenate(map_members(lambda search: search.proba(points), self.searches))


def fit_neighbours(resamples: Resamples, progress: Progress, *, n_neighbors: int) -> Searches:
    return Searches([Neighbours(s, resamples.n_classes, n_neighbors) for s in resamples.samples()])
