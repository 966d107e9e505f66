"""Nearest neighbours. Members that share their rows share one neighbour search."""

from dataclasses import dataclass, field

import numpy as np
from sklearn.neighbors import NearestNeighbors

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.progress import Progress
from ppu_core.models.parallel import map_members
from ppu_core.models.resamples import Resamples, Sample


@dataclass(frozen=True, eq=False)
class Neighbours:
    """`copies`, (rows, members), is how often each member has each row, up to `k`."""

    X: Floats
    y: Ints
    n_classes: int
    k: int
    copies: Ints
    _search: NearestNeighbors = field(init=False)

    @classmethod
    def of(cls, sample: Sample, n_classes: int, n_neighbors: int) -> "Neighbours":
        k = min(n_neighbors, len(sample.y))
        copies = np.ascontiguousarray(sample.counts.T.clip(max=k), np.min_scalar_type(k))
        return cls(sample.X, sample.y, n_classes, k, copies)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_search", NearestNeighbors().fit(self.X))

    def proba(self, points: Floats) -> Floats:
        # A bootstrap skips rows, so look further than k; the rare miss looks further again.
        reach = self.k if self.copies.all() else self.k + 4 * int(np.sqrt(self.k)) + 4
        return (self._votes(points, reach) / self.k).transpose(2, 1, 0)

    def _votes(self, points: Floats, reach: int) -> Ints:
        """The labels of each member's k nearest copies, counted: (classes, points, members)."""
        nearest = self._search.kneighbors(points, min(reach, len(self.y)), return_distance=False)
        wanted = np.full((len(points), self.copies.shape[1]), self.k, self.copies.dtype)
        votes = np.zeros((self.n_classes, *wanted.shape), wanted.dtype)
        for rows in nearest.T:
            taken = np.minimum(self.copies[rows], wanted)
            wanted -= taken
            votes[self.y[rows], np.arange(len(points))] += taken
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
    return Searches(
        [Neighbours.of(s, resamples.n_classes, n_neighbors) for s in resamples.samples()]
    )
