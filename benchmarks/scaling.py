"""Time and peak memory of `ppu score` as the tables grow. Needs a Unix.

python -m benchmarks.scaling [LABELLED,NEW,COLUMNS,CLASSES ...]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from benchmarks.timing import print_header, print_row, timed

SHAPES = [
    "1000,0,20,2",
    "1000,0,1999,2",
    "100000,0,20,2",
    "20000,100000,20,10",
    "20000,1000000,20,10",
]


def write_table(path: Path, n_rows: int, n_columns: int, n_classes: int, seed: int) -> None:
    """Noisy classes around fixed centres; every fifth column is a category."""
    rng = np.random.default_rng(seed)
    y, centres = rng.integers(n_classes, size=n_rows), np.random.default_rng(0)
    columns = {}
    for column in range(n_columns):
        values = centres.normal(0, 0.6 * (column < 20), n_classes)[y] + rng.normal(size=n_rows)
        words = np.array(list("abcdefg"))[(values + 3.5).clip(0, 6).astype(int)]
        columns[f"x{column}"] = words if column % 5 == 4 else values.round(3)
    csv.write_csv(pa.table(columns | {"y": y}), path)


def run(arguments: list[str]) -> float:
    """The command's peak memory in GB."""
    command = [str(Path(sys.executable).with_name("ppu")), "score", *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"Failed: {command}")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def measure(shape: str, folder: Path) -> list[str]:
    n_labelled, n_new, n_columns, n_classes = map(int, shape.split(","))
    table, new = folder / "table.csv", folder / "new.csv"
    # Elsewhere, since a child process starts out with its parent's peak memory.
    with ProcessPoolExecutor(1) as pool:
        for seed, (path, count) in enumerate(((table, n_labelled), (new, n_new)), 1):
            pool.submit(write_table, path, count, n_columns, n_classes, seed).result()
    arguments = [str(table), "--target", "y", "--out", str(folder / "out.csv")]
    seconds, peak = timed(lambda: run(arguments + ["--new", str(new)] * bool(n_new)))
    sizes = (f"{count:,}" for count in (n_labelled, n_new, n_columns, n_classes))
    return [*sizes, f"{seconds:.1f} s", f"{peak:.2f} GB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=SHAPES)
    print_header("labelled rows", "new rows", "columns", "classes", "time", "peak memory")
    for shape in parser.parse_args().shapes:
        with tempfile.TemporaryDirectory() as folder:
            print_row(measure(shape, Path(folder)))


if __name__ == "__main__":
    main()
