"""Our hand-written shortcuts against the plain way. Each is kept only while it is 1.5× better.

python -m benchmarks.alternatives
"""

from collections.abc import Callable
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn.neighbors import NearestNeighbors

import ppu_core as ppu
from benchmarks.timing import print_header, print_row, timed
from ppu_core.models.classical import trees
from ppu_core.models.classical.search import BruteSearch

TURNS = 7


def side_by_side(label: str, ours: Callable[[], Any], plain: Callable[[], Any]) -> None:
    ours(), plain()
    seconds = np.median([[timed(work)[0] for work in (ours, plain)] for _ in range(TURNS)], axis=0)
    print_row(
        [label, f"{seconds[0]:.3f} s", f"{seconds[1]:.3f} s", f"{seconds[1] / seconds[0]:.1f}×"]
    )


def neighbour_search() -> None:
    rng = np.random.default_rng(0)
    for n_rows, width, dtype in (
        (20_000, 30, "f4"),
        (20_000, 300, "f4"),
        (2000, 30, "f4"),
        (20_000, 30, "f8"),
    ):
        X, points = (rng.normal(size=(count, width)).astype(dtype) for count in (n_rows, 8192))
        plain = NearestNeighbors(algorithm="brute").fit(X)
        side_by_side(
            f"neighbours among {n_rows:,} rows of {width} ({X.dtype})",
            partial(BruteSearch(X), points, 6),
            partial(plain.kneighbors, points, 6, return_distance=False),
        )


def trees_as_regressors() -> None:
    toy = ppu.Toy()
    points = toy.sample(10_000, 1)[0]

    def work(name: str, n_rows: int, limit: int) -> None:
        with patch.object(trees, "_SMALL_TREE_NUMBERS", limit):
            ppu.Ensemble(name, random_state=0).fit(*toy.sample(n_rows, 0)).member_proba(points)

    for name in ("random_forest", "decision_tree"):
        for n_rows in (50, 500, 2000):
            each = partial(work, name, n_rows)
            side_by_side(f"{name}, {n_rows:,} rows", partial(each, 10**9), partial(each, 0))


def main() -> None:
    print_header("work", "ours", "plain", "ratio")
    neighbour_search()
    trees_as_regressors()


if __name__ == "__main__":
    main()
