"""Each source of members that needs only one fit, against the bootstrap of the same classifier.

python -m benchmarks.sources [--cpu]

A run fits 64 members and predicts a 100×100 grid. `--cpu` counts the process's CPU time instead
of the clock's, which is steadier on a busy machine.
"""

import argparse
import time
from collections.abc import Callable, Iterator

import numpy as np
from sklearn.datasets import make_classification

import ppu_core as ppu
from benchmarks.publishing import print_row, printed_table
from ppu_core.base.arrays import Floats, Ints
from ppu_core.models.samplings import BOOTSTRAP, SAMPLINGS

N_MEMBERS, RESOLUTION, TURNS = 64, 100, 5


def inputs() -> Iterator[tuple[str, tuple[Floats, Ints]]]:
    for n_rows in (30, 500, 10_000):
        yield f"{n_rows:,} rows", ppu.Toy("circular").sample(n_rows, 0)
    yield "500 rows, 3 classes", ppu.Toy("ring_blobs", n_classes=3).sample(500, 0)
    yield "2,000 rows, 30 features", make_classification(2000, 30, n_informative=10, random_state=0)


def grid_through(X: Floats) -> Floats:
    """Across the first two features, with any others at their means."""
    axes = np.linspace(X[:, :2].min(axis=0), X[:, :2].max(axis=0), RESOLUTION).T
    points = np.tile(X.mean(axis=0), (RESOLUTION**2, 1))
    points[:, :2] = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
    return points


def side_by_side(
    classifier: str, source: str, X: Floats, y: Ints, clock: Callable[[], float]
) -> Floats:
    """The median seconds of the source and of the bootstrap, which take turns after a warm-up."""
    points = grid_through(X)

    def seconds(sampling: str) -> float:
        start = clock()
        ensemble = ppu.Ensemble(classifier, N_MEMBERS, sampling=sampling, random_state=0)
        ensemble.fit(X, y).member_proba(points)
        return clock() - start

    turns = [[seconds(source), seconds(BOOTSTRAP.name)] for _ in range(1 + TURNS)]
    return np.median(turns[1:], axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="count CPU time")
    clock = time.process_time if parser.parse_args().cpu else time.perf_counter
    tables = dict(inputs())
    with printed_table("source-speed", "source", *tables):
        for source in SAMPLINGS.values():
            for classifier in source.fits or ():
                times = (
                    side_by_side(classifier, source.name, *rows, clock) for rows in tables.values()
                )
                print_row([source.label, *(f"{plain / ours:.1f}×" for ours, plain in times)])


if __name__ == "__main__":
    main()
