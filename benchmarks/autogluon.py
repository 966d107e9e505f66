"""`score_table` against AutoGluon, on the same halves and feature columns of real tables.

python -m benchmarks.autogluon --python PATH [FILE:TARGET ...] [--splits N] [--keep FOLDER]

AutoGluon is not a dependency. Install `autogluon.tabular[lightgbm,catboost,xgboost,fastai]` in an
environment of its own, and name that interpreter. Neither side's time counts its imports.
"""

import argparse
import hashlib
import os
import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn import datasets

import ppu_core as ppu
from benchmarks.publishing import print_row, printed_table
from benchmarks.real_tables import add_table_options, halves, real_tables
from benchmarks.tables import MIN_AREA
from benchmarks.timing import timed
from ppu_core.measures.evaluation.risk_coverage import risk_coverage_area
from ppu_core.scoring.report import Report
from ppu_core.tables.parse.columns import Features

WORKER = Path(__file__).with_name("autogluon_worker.py")


def as_frame(features: Features) -> pd.DataFrame:
    """Categories become words and the columns are numbered, so that a CSV file keeps both."""
    columns: dict[str, Any] = {}
    for place, column in enumerate(features):
        values = pd.Series(column.values)
        if column.is_categorical:
            values = ("level" + values.astype(str)).where(values >= 0)
        columns[f"x{place}"] = values
    return pd.DataFrame(columns)


def autogluon(train: pd.DataFrame, test: pd.DataFrame, options: argparse.Namespace) -> Any:
    """The worker's result. A kept one is reused only for the same rows, limit and worker."""
    files = {"train.csv": train.to_csv(index=False), "test.csv": test.to_csv(index=False)}
    asked = repr((files, options.limit, WORKER.read_text()))
    kept = options.keep and options.keep / f"{hashlib.sha256(asked.encode()).hexdigest()[:16]}.npz"
    if kept and kept.exists():
        return dict(np.load(kept))
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text)
        # -P, or this file would be imported in AutoGluon's place.
        command = [options.python, "-P", WORKER, folder, options.limit, joblib.cpu_count()]
        unset = ("PYTHONPATH", "OMP_NUM_THREADS")
        environment = {name: value for name, value in os.environ.items() if name not in unset}
        run = subprocess.run(
            list(map(str, command)), env=environment, capture_output=True, text=True, check=False
        )
        if run.returncode:
            raise SystemExit(f"AutoGluon failed:\n{run.stderr[-2000:]}")
        result = Path(folder, "result.npz")
        if kept:
            kept.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(result, kept)
        return dict(np.load(result))


def timed_report(
    train: pd.DataFrame, test: pd.DataFrame, target: str, seed: int
) -> tuple[float, Report]:
    """The seconds for the whole job, up to the table of results."""

    def whole_job() -> Report:
        report = ppu.score_table(train, target, new=test, random_state=seed)
        assert len(report.rows) == len(test)
        return report

    return timed(whole_job)


def one_split(
    frame: pd.DataFrame, target: str, seed: int, options: argparse.Namespace
) -> dict[str, float]:
    seconds, report = timed_report(*halves(frame, seed), target, seed)
    training, new = report.training, report.table.new
    assert new is not None
    assert new.labels is not None
    assert report.new_performance is not None
    outcomes = report.new_performance.outcomes
    train = as_frame(training.features).assign(label=[f"class{code}" for code in training.y])
    theirs = autogluon(train.iloc[training.labelled], as_frame(new.features), options)
    proba = theirs["proba"][outcomes.rows]
    labels = [f"class{code}" for code in new.labels[outcomes.rows]]
    wrong = theirs["classes"][proba.argmax(axis=1)] != labels
    return {
        "area": risk_coverage_area(outcomes.risk, outcomes.wrong),
        "their_area": risk_coverage_area(-proba.max(axis=1), wrong),
        "seconds": seconds,
        "their_seconds": float(theirs["seconds"]),
        "their_models": sum("Ensemble" not in name for name in theirs["models"]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_table_options(parser, splits=1)
    parser.add_argument("--python", required=True, help="an interpreter that has AutoGluon")
    parser.add_argument("--limit", type=float, default=60.0, help="AutoGluon's seconds for a fit")
    parser.add_argument("--keep", type=Path, help="a folder to store and reuse its predictions")
    options = parser.parse_args()
    if not shutil.which(options.python):
        parser.error(f"{options.python} is not a program")
    warnings.simplefilter("ignore")
    timed_report(*halves(datasets.load_iris(as_frame=True).frame, 0), "target", 0)
    with printed_table(
        "autogluon",
        "table",
        "area",
        "AutoGluon's",
        "ratio",
        "time",
        "AutoGluon's",
        "faster",
        "its models",
    ):
        ratios = []
        for name, frame, target in real_tables(options.tables):
            seeds = range(options.first_seed, options.first_seed + options.splits)
            mean = pd.DataFrame([one_split(frame, target, seed, options) for seed in seeds]).mean()
            ratio = (mean.area + MIN_AREA) / (mean.their_area + MIN_AREA)
            faster = mean.their_seconds / mean.seconds
            ratios.append([ratio, faster])
            areas = (f"{mean.area:.4f}", f"{mean.their_area:.4f}", f"{ratio:.2f}")
            times = (f"{mean.seconds:.1f} s", f"{mean.their_seconds:.0f} s", f"{faster:.0f}×")
            print_row([name, *areas, *times, f"{mean.their_models:.2g}"])
        ratio, faster = gmean(ratios)
        print_row(["geometric mean", "", "", f"{ratio:.2f}", "", "", f"{faster:.0f}×", ""])


if __name__ == "__main__":
    main()
