import numpy as np
import pytest
from scipy.spatial.distance import cdist

from ppu_core.models.classical.search import BruteSearch


@pytest.mark.parametrize("kind", [np.float32, np.float64])
@pytest.mark.parametrize(("n_rows", "count"), [(1, 1), (7, 7), (33, 6), (64, 40), (3000, 6)])
def test_the_nearest_rows_are_those_of_a_full_sort(n_rows, count, kind):
    rng = np.random.default_rng(n_rows)
    X, points = ((rng.normal(size=(n, 9)) + 1000).astype(kind) for n in (n_rows, 300))
    distances = cdist(points, X)
    found = np.take_along_axis(distances, BruteSearch(X)(points, count), axis=1)
    assert np.sort(found) == pytest.approx(np.sort(distances)[:, :count], rel=1e-5)
