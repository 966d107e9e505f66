"""Data gap: how far a point lies from the training rows. It needs no model."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.neighbors import NearestNeighbors

from ppu_core.base.arrays import Floats, Ints, Scaling, as_generator, as_rows
from ppu_core.base.columns import column_names
from ppu_core.base.declarations import Number
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, chunks, silent
from ppu_core.models.classical.search import BruteSearch

N_NEIGHBORS = Number("n_neighbors", "Neighbours", 5, 1, 50)
MAX_ROWS = 20_000

_NUMBERS_PER_CHUNK = 2**22
_MIN_POINTS_PER_CHUNK = 1024
_MAX_TREE_FEATURES = 6  # With more, a k-d tree is slower than brute force.
_MIN_BLOCK_SEARCH_ROWS = 2000  # With fewer, ours gains too little on scikit-learn's search.
_MAX_SKIPPED = 200  # Rows of a point's group that a search looks past.


def _fastest_search(X: Floats) -> Callable[[Floats, int], Ints]:
    narrow = X.shape[1] <= _MAX_TREE_FEATURES
    if not narrow and X.dtype == np.float32 and len(X) >= _MIN_BLOCK_SEARCH_ROWS:
        return BruteSearch(X)
    search = NearestNeighbors(algorithm="kd_tree" if narrow else "brute").fit(X)
    return partial(search.kneighbors, return_distance=False)


class TrainingRows:
    """The distinct rows of `X`, ready for neighbour searches, in the units given."""

    def __init__(self, X: Floats, random_state: Any = 0, groups: Ints | None = None) -> None:
        rows = np.flatnonzero(~pd.DataFrame(X, copy=False).duplicated())
        if len(rows) > MAX_ROWS:
            rows = np.random.default_rng(random_state).choice(rows, MAX_ROWS, replace=False)
        self._rows, self._X = rows, X[rows]
        self._groups = None if groups is None else groups[rows]
        self._search = _fastest_search(self._X)

    def nearest(
        self,
        points: Floats,
        n_neighbors: int,
        progress: Progress = silent,
        groups: Ints | None = None,
    ) -> tuple[Floats, Ints]:
        """Distances and indices into `X`, (points, neighbours).

        A row that equals the point is skipped, and so are those that share its entry of `groups`.
        """
        skipped = 1
        if groups is not None and self._groups is not None:
            skipped += min(np.bincount(self._groups).max(), _MAX_SKIPPED)
        n_candidates = min(n_neighbors + skipped, len(self._X))
        count = int(np.clip(len(self._X) - 1, 1, n_neighbors))
        distances, rows = np.empty((len(points), count)), np.empty((len(points), count), int)
        size = max(_MIN_POINTS_PER_CHUNK, _NUMBERS_PER_CHUNK // (n_candidates * points.shape[1]))
        for part in chunks(len(points), size, progress, "Finding neighbours"):
            found = self._search(points[part], n_candidates)
            # Measured again, since the search's shortcut gives equal rows a small distance.
            exact = np.linalg.norm(self._X[found] - points[part, None], axis=2)
            excluded = exact == 0
            if groups is not None and self._groups is not None:
                excluded |= self._groups[found] == groups[part, None]
            kept = np.lexsort((np.where(excluded, -exact, exact), excluded))[:, :count]
            distances[part] = np.take_along_axis(exact, kept, axis=1)
            rows[part] = self._rows[np.take_along_axis(found, kept, axis=1)]
        return distances, rows


def data_gap(
    X: ArrayLike,
    points: ArrayLike,
    *,
    n_neighbors: int = N_NEIGHBORS.default,
    random_state: Any = 0,
    progress: Progress = silent,
) -> Floats:
    """Compute each point's mean distance to its nearest training rows. It needs no model.

    Distances are Euclidean, after each feature is divided by its standard deviation in `X`.
    Repeated rows count once, and a row that equals the point is skipped, so that training rows
    can be scored too.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
        The training rows. A row may also be an image or a sequence, whose numbers are features.
    points : array-like of shape (n_points, n_features)
        The points to score, shaped like the rows. Data frames are matched by column name.
    n_neighbors : int, default=5
        How many of the nearest rows to average over. Fewer are used if `X` has too few.
    random_state : int, numpy.random.Generator or None, default=0
        Draws the 20,000 rows that are searched when `X` has more distinct rows than that.
    progress : callable, optional
        Called with the share of the work that is done, from 0 to 1, and the name of the step.

    Returns
    -------
    ndarray of shape (n_points,)
        The mean distance, in standard deviations.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> ppu.data_gap([[-1.0], [1.0]], [[4.0]], n_neighbors=1)
    array([3.])
    """
    n_neighbors, rng = N_NEIGHBORS.check(n_neighbors), as_generator(random_state)
    X, points = as_rows(X, "X"), as_rows(points, "points", column_names(X))
    if not X.size:
        raise InputError("X is empty. Give at least one training row.")
    if points.shape[1:] != X.shape[1:]:
        shape = ", ".join(map(str, X.shape[1:]))
        raise InputError(f"points must have shape (rows, {shape}), not {points.shape}.")
    X, points = X.reshape(len(X), -1), points.reshape(len(points), X[0].size)
    scaling = Scaling.of(X)
    distances, _ = TrainingRows(scaling(X), rng).nearest(scaling(points), n_neighbors, progress)
    return distances.mean(axis=1)
