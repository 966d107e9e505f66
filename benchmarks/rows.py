"""Sets against MAPIE, suspect labels against cleanlab, and explanations on simulated tables.

python -m benchmarks.rows [FILE:TARGET ...] [--only sets|suspects|explanations]
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from mapie.classification import SplitConformalClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_predict

import ppu_core as ppu
from benchmarks.publishing import markdown_table, print_block
from benchmarks.real_tables import add_table_options, halves, real_tables
from ppu_core.tables.encoding import Encoder
from ppu_core.tables.parse.columns import Features
from tests.support import deciding

MISCOVERAGE, FLIPPED, CALIBRATION_SHARE = 0.1, 0.05, 0.3
MIN_CLASS_ROWS = 40  # In the whole table, so that both halves and all folds hold every class.
SIMULATED: dict[str, Callable[[int, int], deciding.Simulated]] = {
    "a category picks one of 3 columns": deciding.by_segment,
    "a number's sign picks one of 2": deciding.by_sign,
    "one of 5 added columns is large": deciding.by_spike,
    "only the largest of 4 counts": deciding.by_largest,
    "one of 5 is large, among 200 columns": partial(deciding.by_spike, width=200),
}


def boosting(encoder: Encoder, seed: int) -> HistGradientBoostingClassifier:
    return HistGradientBoostingClassifier(
        categorical_features=encoder.categorical, random_state=seed
    )


def mapie_sets(report: ppu.Report, scored: Features, seed: int) -> np.ndarray:
    """Class-conditional sets: a split conformal classifier per class, calibrated on its rows."""
    features, y = report.training.features, report.training.y
    encoder = Encoder.fit(features)
    X, new = encoder.trees(features), encoder.trees(scored)
    rng, calibrating = np.random.default_rng(seed), np.zeros(len(y), bool)
    for label in np.unique(y):
        rows = rng.permutation(np.flatnonzero(y == label))
        calibrating[rows[: round(CALIBRATION_SHARE * len(rows))]] = True
    model = boosting(encoder, seed).fit(X[~calibrating], y[~calibrating])
    sets = np.ones((len(new), len(model.classes_)), bool)
    for label in model.classes_:
        rows = calibrating & (y == label)
        if rows.sum() > 1 / MISCOVERAGE:
            conformal = SplitConformalClassifier(model, 1 - MISCOVERAGE)
            conformal.conformalize(X[rows], y[rows])
            sets[:, label] = conformal.predict_set(new)[1][:, label, 0]
    return sets


def compare_sets(frame: pd.DataFrame, target: str, seed: int) -> list[float]:
    old, new = halves(frame, seed)
    report = ppu.score_table(old, target, new, max_error=MISCOVERAGE, warn=False)
    assert report.table.new
    y, found = np.asarray(report.table.new.labels), []
    for sets in (report.sets.listed, mapie_sets(report, report.table.new.features, seed)):
        sizes = sets.sum(axis=1)
        found += [
            sizes.mean(),
            np.mean(sizes == 0),
            *(sets[y == c, c].mean() for c in range(y.max() + 1)),
        ]
    return found


def sets_row(frame: pd.DataFrame, target: str, seeds: range) -> list[str]:
    ours, theirs = np.mean([compare_sets(frame, target, s) for s in seeds], axis=0).reshape(2, -1)
    coverage = (f"{each[2:].mean():.1%} ({each[2:].min():.1%})" for each in (ours, theirs))
    return [f"{ours[0]:.2f}", f"{theirs[0]:.2f} ({theirs[1]:.0%})", *coverage]


def compare_suspects(frame: pd.DataFrame, target: str, seed: int) -> list[float]:
    """Precision among as many rows as were flipped, and among as many as cleanlab lists."""
    table, rng = halves(frame, seed)[0].copy(), np.random.default_rng(seed)
    codes, classes = pd.factorize(table[target])
    flipped = rng.permutation(len(table)) < round(FLIPPED * len(table))
    codes = (codes + flipped * rng.integers(1, len(classes), len(table))) % len(classes)
    table[target] = classes[codes]
    report = ppu.score_table(table, target, time=False, warn=False)
    features, y = report.training.features, report.training.y
    encoder, folds = Encoder.fit(features), StratifiedKFold(5, shuffle=True, random_state=seed)
    proba = cross_val_predict(
        boosting(encoder, seed), encoder.trees(features), y, cv=folds, method="predict_proba"
    )
    ours = np.argsort(-report.rows.ppu_label_doubt.to_numpy())
    theirs, issues = (
        np.argsort(get_label_quality_scores(y, proba)),
        find_label_issues(y, proba, n_jobs=1),
    )
    lists: list[np.ndarray] = [ours[: flipped.sum()], theirs[: flipped.sum()]]
    lists += [report.suspect_labels(len(table)).places, np.flatnonzero(issues)]
    precisions = [flipped[rows].mean() if len(rows) else np.nan for rows in lists]
    return [*precisions, *(flipped[rows].sum() / flipped.sum() for rows in lists[2:])]


def suspects_row(frame: pd.DataFrame, target: str, seeds: range) -> list[str]:
    found = np.nanmean([compare_suspects(frame, target, seed) for seed in seeds], axis=0)
    lists = (f"{found[at]:.0%} ({found[at + 2]:.0%})" for at in (2, 3))
    return [f"{found[0]:.0%}", f"{found[1]:.0%}", *lists]


def explanation_rows(seeds: range) -> Iterator[list[str]]:
    for name, simulate in SIMULATED.items():
        shares = []
        for seed in seeds:
            table, truth = simulate(2500, seed)
            rows = ppu.score_table(table[:2000], "y", table[2000:], explain=True, warn=False).rows
            shares.append(np.mean(deciding.named_first(rows) == truth[2000:]))
        yield [name, f"{np.mean(shares):.0%}"]


def on_real_tables(
    row: Callable[[pd.DataFrame, str, range], list[str]], tables: list[str], seeds: range
) -> Iterator[list[str]]:
    for name, frame, target in real_tables(tables):
        counts = frame.groupby(target)[target].transform("size")
        yield [name, *row(frame[counts >= MIN_CLASS_ROWS], target, seeds)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_table_options(parser, splits=3)
    parser.add_argument("--only", choices=["sets", "suspects", "explanations"])
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.splits)
    warnings.filterwarnings("ignore", module="mapie|sklearn")
    parts = {
        "sets": (
            ["table", "mean size", "MAPIE's (empty sets)", "coverage (lowest class)", "MAPIE's"],
            on_real_tables(sets_row, options.tables, seeds),
        ),
        "suspects": (
            ["table", "top 5%", "cleanlab's", "whole list (flips found)", "cleanlab's"],
            on_real_tables(suspects_row, options.tables, seeds),
        ),
        "explanations": (["table", "deciding column named first"], explanation_rows(seeds)),
    }
    for name, (header, rows) in parts.items():
        if options.only in (None, name):
            print_block(name, markdown_table(header, rows))


if __name__ == "__main__":
    main()
