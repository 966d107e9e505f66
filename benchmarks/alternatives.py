"""Our hand-written shortcuts against the plain way. Each is kept only while it is 1.5× better.

python -m benchmarks.alternatives
"""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
import psutil
from sklearn.neighbors import NearestNeighbors

import ppu_core as ppu
from benchmarks.classroom import VISITORS, visitors
from benchmarks.publishing import print_row, printed_table
from benchmarks.timing import timed, traced
from ppu_core.models.classical import trees
from ppu_core.models.classical.search import BruteSearch
from tests.support.driving import server

TURNS = 7


def side_by_side(label: str, ours: Callable[[], Any], plain: Callable[[], Any]) -> None:
    ours(), plain()
    seconds = np.median([[timed(work)[0] for work in (ours, plain)] for _ in range(TURNS)], axis=0)
    print_row(
        [label, f"{seconds[0]:.3f} s", f"{seconds[1]:.3f} s", f"{seconds[1] / seconds[0]:.1f}×"]
    )


def neighbour_search() -> None:
    rng = np.random.default_rng(0)
    for n_rows, width in ((2000, 30), (20_000, 30), (20_000, 300)):
        X, points = (rng.normal(size=(count, width)).astype("f4") for count in (n_rows, 8192))
        plain = NearestNeighbors(algorithm="brute").fit(X)
        side_by_side(
            f"neighbours among {n_rows:,} rows of {width} columns",
            partial(BruteSearch(X), points, 6),
            partial(plain.kneighbors, points, 6, return_distance=False),
        )


def trees_as_regressors() -> None:
    def fit(n_rows: int, limit: int) -> None:
        with patch.object(trees, "_SMALL_FOREST_NUMBERS", limit):
            ppu.Ensemble("random_forest", random_state=0).fit(*ppu.Toy().sample(n_rows, 0))

    for n_rows in (50, 500):
        label = f"growing 64 forests as regressors, on {n_rows} rows"
        side_by_side(label, partial(fit, n_rows, 10**9), partial(fit, n_rows, 0))


def classroom(at_once: str) -> tuple[float, float, float, float]:
    """Thirty moves: median and longest wait, and the memory added. Then one beside six sweeps."""
    patched = f"from ppu_core.ui import turns; turns._AT_ONCE = {at_once}"
    command = [sys.executable, "-c", f"{patched}; from ppu_core.cli import main; main()", "--port"]
    with server(command) as (address, pid), visitors(address, VISITORS) as room:
        process, pool = psutil.Process(pid), ThreadPoolExecutor(VISITORS)
        list(pool.map(lambda visitor: visitor.see({}), room))
        before, waits = process.memory_info().rss / 1e9, list[float]()

        def move(at: int) -> float:
            return timed(partial(room[at].see, {"seed": 1 + at}))[0]

        _, peak = traced(pid, lambda: waits.extend(pool.map(move, range(VISITORS))))
        for at, visitor in enumerate(room[1:7]):
            visitor.ask({"n_samples": 10_000, "n_members": 64, "seed": 100 * at}, "sensitivity")
        time.sleep(1)
        seeds = iter(range(50, 55))
        beside = timed(lambda: room[0].see({"seed": next(seeds)}), 5)[0]
    return float(np.median(waits)), max(waits), peak - before, beside


def turn_taking() -> None:
    runs = [[classroom(at_once) for at_once in ("turns._AT_ONCE", "10**6")] for _ in range(3)]
    labels = (
        ("thirty moves at once, median wait", "s"),
        ("thirty moves at once, longest wait", "s"),
        ("thirty moves at once, added memory", "GB"),
        ("a move beside six heavy sweeps", "s"),
    )
    for (label, unit), (ours, plain) in zip(labels, np.median(runs, axis=0).T, strict=True):
        print_row([label, f"{ours:.2f} {unit}", f"{plain:.2f} {unit}", f"{plain / ours:.1f}×"])


def main() -> None:
    with printed_table("shortcuts", "work", "ours", "plain", "ratio"):
        neighbour_search()
        trees_as_regressors()
        turn_taking()


if __name__ == "__main__":
    main()
