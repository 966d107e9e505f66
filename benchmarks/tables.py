"""`score_table` against the usual models, on random halves of real tables.

python -m benchmarks.tables [FILE:TARGET ...] [--splits N] [--no-timing]

Without files, it uses Titanic and the tables that ship with scikit-learn.
"""

import argparse
import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binom, gmean
from sklearn import datasets
from sklearn.ensemble import (
    BaggingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression

import ppu_core as ppu
from benchmarks.publishing import print_row, printed_table
from benchmarks.real_tables import add_table_options, halves, real_tables
from benchmarks.timing import timed
from ppu_core.measures.evaluation.risk_coverage import risk_coverage_area
from ppu_core.scoring.report import Report
from ppu_core.tables.encoding import Encoder

NOISE_LEVEL = 0.05
MIN_AREA = 1e-3  # Added to both sides of a ratio, since a perfect ranking has an area of zero.


def beyond_noise(events: int, trials: int, rate: float) -> bool:
    """Whether so many events would be rare at this rate."""
    return bool(binom.sf(events - 1, trials, rate) < NOISE_LEVEL)


def timed_report(
    train: pd.DataFrame, test: pd.DataFrame, target: str, seed: int
) -> tuple[float, Report]:
    """The seconds for the whole job, up to the table of results."""

    def whole_job() -> Report:
        report = ppu.score_table(train, target, new=test, random_state=seed)
        assert len(report.rows) == len(test)
        return report

    return timed(whole_job)


def matrices(report: Report) -> tuple[Any, Any, Any, Any]:
    """The same rows and columns for the usual models: standardised, filled and one-hot."""
    table, new = report.training.table, report.table.new
    assert new is not None
    encoder = Encoder.fit(table.features)
    return (
        encoder.dense(table.features),
        table.labels.codes,
        encoder.dense(new.features),
        new.labels,
    )


def one_split(frame: pd.DataFrame, target: str, seed: int, timing: bool) -> dict[str, float]:
    seconds, report = timed_report(*halves(frame, seed), target, seed)
    X, y, X_test, y_test = matrices(report)
    assert report.new_performance is not None
    outcomes, accepted = report.new_performance.outcomes, report.new_performance.accepted
    row = {
        "ours": risk_coverage_area(outcomes.risk, outcomes.wrong),
        "accepted": accepted.mean(),
        "broken": beyond_noise(
            outcomes.wrong[accepted].sum(), accepted.sum(), report.job.max_error
        ),
    }
    usual = {
        "forest": RandomForestClassifier(random_state=seed, n_jobs=2),
        "boosting": HistGradientBoostingClassifier(random_state=seed),
        "logistic": LogisticRegression(max_iter=1000),
    }
    for name, model in usual.items():
        proba = model.fit(X, y).predict_proba(X_test)
        row[name] = risk_coverage_area(
            -proba.max(axis=1), model.classes_[proba.argmax(1)] != y_test
        )
    if timing:
        bagging = BaggingClassifier(HistGradientBoostingClassifier(), 32, n_jobs=2)
        row |= {
            "seconds": seconds,
            "bagging": timed(lambda: bagging.fit(X, y).predict_proba(X_test))[0],
        }
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_table_options(parser, splits=5)
    parser.add_argument("--no-timing", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    one_split(datasets.load_iris(as_frame=True).frame, "target", 0, not options.no_timing)
    with printed_table(
        "usual-models",
        "table",
        "area / forest's",
        "area / best's",
        "accepted",
        "broken",
        "time",
        "faster",
    ):
        ratios = []
        for name, frame, target in real_tables(options.tables):
            timing = [not options.no_timing, *[False] * (options.splits - 1)]
            splits = pd.DataFrame(
                [
                    one_split(frame, target, options.first_seed + s, on)
                    for s, on in enumerate(timing)
                ]
            )
            mean = splits.mean()
            areas = mean[["ours", "forest", "boosting", "logistic"]] + MIN_AREA
            faster = mean.get("bagging", np.nan) / mean.get("seconds", np.nan)
            ratios.append([areas.ours / areas.forest, areas.ours / areas.iloc[1:].min(), faster])
            broken = f"{splits.broken.sum()} of {len(splits)}"
            speed = ("", "") if options.no_timing else (f"{mean.seconds:.1f} s", f"{faster:.1f}×")
            print_row(
                [
                    name,
                    *(f"{r:.2f}" for r in ratios[-1][:2]),
                    f"{mean.accepted:.0%}",
                    broken,
                    *speed,
                ]
            )
        forest, best, faster = gmean(ratios)
        overall = "" if options.no_timing else f"{faster:.1f}×"
        print_row(["geometric mean", f"{forest:.2f}", f"{best:.2f}", "", "", "", overall])


if __name__ == "__main__":
    main()
