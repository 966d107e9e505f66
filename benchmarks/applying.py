"""Time and peak memory of scoring a large file, beside a default forest's `predict_proba`.

python -m benchmarks.applying [--rows 250000 5000000] [--format csv] [--folder DIR]

Each size runs in a fresh process. The forest is given numbers that are in memory already, whereas
`apply_model` also reads, parses and writes the file.
"""

import argparse
import multiprocessing
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv, parquet
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier

import ppu_core as ppu
from benchmarks.publishing import print_row, printed_table
from benchmarks.timing import timed, traced
from ppu_core.base.progress import chunks

N_COLUMNS, N_LABELLED, BLOCK_ROWS = 20, 5000, 100_000


def draw(n_rows: int, seed: int) -> pd.DataFrame:
    X = np.random.default_rng(seed).normal(size=(n_rows, N_COLUMNS)).round(4)
    return pd.DataFrame(X, columns=[f"x{column}" for column in range(N_COLUMNS)])


def write_table(path: Path, n_rows: int, forest: RandomForestClassifier) -> float:
    """Write the rows to score, and return the seconds that the forest takes for them."""
    Writer = csv.CSVWriter if path.suffix == ".csv" else parquet.ParquetWriter
    seconds = 0.0
    with Writer(path, pa.table(draw(1, 0)).schema) as writer:
        for part in chunks(n_rows, BLOCK_ROWS):
            rows = draw(part.stop - part.start, seed=2 + part.start)
            writer.write_table(pa.table(rows))
            seconds += timed(partial(forest.predict_proba, rows))[0]
    return seconds


def measure(model: Path, table: Path) -> tuple[float, float]:
    """The seconds, and the peak GB of this process."""
    saved = ppu.load_model(model)
    return traced(os.getpid(), lambda: ppu.apply_model(saved, table, table.with_stem("scored")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[250_000, 5_000_000])
    parser.add_argument("--format", choices=["csv", "parquet"], default="csv")
    parser.add_argument("--folder", help="for the files, which take 500 bytes per row")
    options = parser.parse_args()

    X = draw(N_LABELLED, seed=0)
    y = np.random.default_rng(1).random(N_LABELLED) < expit(4 * (X.x0 + 0.5 * X.x1 * X.x2))
    forest = RandomForestClassifier(random_state=0).fit(X, y)
    with tempfile.TemporaryDirectory(dir=options.folder) as name:
        model, table = Path(name, "model.ppu"), Path(name, f"table.{options.format}")
        ppu.score_table(X.assign(y=y), "y").save(model, warn=False)
        header = "rows", "`apply_model`", "the forest", "ratio", "peak memory"
        with printed_table("applying", *header):
            for n_rows in options.rows:
                baseline = write_table(table, n_rows, forest)
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                    seconds, peak = pool.submit(measure, model, table).result()
                times = f"{seconds:.1f} s", f"{baseline:.1f} s", f"{seconds / baseline:.1f}×"
                print_row([f"{n_rows:,}", *times, f"{peak:.1f} GB"])


if __name__ == "__main__":
    main()
