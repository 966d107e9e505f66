"""`score_table` against the usual models, on random halves of real tables.

python -m benchmarks.tables [FILE:TARGET ...] [--splits N]

Without files, it uses Titanic and the tables that ship with scikit-learn.
"""

import argparse
import warnings
from typing import Any

import pandas as pd
from scipy.stats import gmean
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression

import ppu_core as ppu
from benchmarks.publishing import print_row, printed_table
from benchmarks.real_tables import add_table_options, halves, real_tables
from ppu_core.measures.evaluation.risk_coverage import risk_coverage_area
from ppu_core.scoring.report import Report
from ppu_core.tables.encoding import Encoder

MIN_AREA = 1e-3  # Added to both sides of a ratio, since a perfect ranking has an area of zero.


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


def one_split(frame: pd.DataFrame, target: str, seed: int) -> dict[str, float]:
    """Each model's area under the risk-coverage curve."""
    train, test = halves(frame, seed)
    report = ppu.score_table(train, target, new=test, random_state=seed)
    X, y, X_test, y_test = matrices(report)
    assert report.new_performance is not None
    outcomes = report.new_performance.outcomes
    areas = {"ours": risk_coverage_area(outcomes.risk, outcomes.wrong)}
    usual = {
        "forest": RandomForestClassifier(random_state=seed, n_jobs=-1),
        "boosting": HistGradientBoostingClassifier(random_state=seed),
        "logistic": LogisticRegression(max_iter=1000),
    }
    for name, model in usual.items():
        proba = model.fit(X, y).predict_proba(X_test)
        wrong = model.classes_[proba.argmax(axis=1)] != y_test
        areas[name] = risk_coverage_area(-proba.max(axis=1), wrong)
    return areas


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_table_options(parser, splits=5)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    seeds, ratios = range(options.first_seed, options.first_seed + options.splits), []
    with printed_table("usual-models", "table", "area / forest's", "area / best's"):
        for name, frame, target in real_tables(options.tables):
            areas = pd.DataFrame(one_split(frame, target, seed) for seed in seeds).mean() + MIN_AREA
            ratios.append([areas.ours / areas.forest, areas.ours / areas.drop("ours").min()])
            print_row([name, *(f"{ratio:.2f}" for ratio in ratios[-1])])
        print_row(["geometric mean", *(f"{ratio:.2f}" for ratio in gmean(ratios))])


if __name__ == "__main__":
    main()
