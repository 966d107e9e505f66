"""Nearest rows by brute force, for float32 tables too wide for a tree.

scikit-learn's own brute force widens float32 to float64 and offers every distance to a heap,
which makes it most of the time that a large table takes.
"""

import numpy as np

from ppu_core.base.arrays import Floats, Ints
from ppu_core.base.progress import chunks
from ppu_core.models.parallel import map_members

_BLOCK = 16
_POINTS_PER_CHUNK = 128
_MAX_PICKED = 8  # For more, one partition beats a pass for each.


class BruteSearch:
    """The k nearest rows lie in the k blocks whose best row is nearest. Only those are ranked."""

    def __init__(self, X: Floats) -> None:
        self._centre = X.mean(axis=0)
        # Times (−2 × point, 1), a row gives its squared distance less a term that all rows share.
        self._rows = np.zeros((len(X) + -len(X) % _BLOCK, X.shape[1] + 1), X.dtype)
        centred = np.subtract(X, self._centre, out=self._rows[: len(X), :-1])
        self._rows[: len(X), -1] = np.einsum("rf,rf->r", centred, centred)
        self._rows[len(X) :, -1] = np.finfo(X.dtype).max / 2

    def __call__(self, points: Floats, count: int) -> Ints:
        """(points, count) places among the rows, in no order."""
        parts = list(chunks(len(points), _POINTS_PER_CHUNK))
        return np.vstack(map_members(lambda part: self._nearest(points[part], count), parts))

    def _nearest(self, points: Floats, count: int) -> Ints:
        # Always a whole chunk, since rounding breaks ties, and depends on a product's shape.
        asked = np.ones((_POINTS_PER_CHUNK, self._rows.shape[1]), self._rows.dtype)
        asked[: len(points), :-1] = -2 * (points - self._centre)
        ranks, n_blocks = (asked @ self._rows.T)[: len(points)], len(self._rows) // _BLOCK
        best = ranks.reshape(len(points), _BLOCK, n_blocks).min(axis=1)
        blocks = _lowest(best, min(count, n_blocks))
        near = (blocks[:, :, None] + n_blocks * np.arange(_BLOCK)).reshape(len(points), -1)
        return np.take_along_axis(near, _lowest(np.take_along_axis(ranks, near, 1), count), 1)


def _lowest(values: Floats, count: int) -> Ints:
    """The places of each row's lowest values, which may be overwritten."""
    if count > _MAX_PICKED:
        return values.argpartition(count - 1, axis=1)[:, :count]
    rows, places = np.arange(len(values)), np.empty((count, len(values)), np.intp)
    for place in places:
        values[rows, values.argmin(axis=1, out=place)] = np.inf
    return places.T
