"""Whether the error rate is kept on new rows: of clean tables, after mistakes, and under shift.

python -m benchmarks.promises [--repeats N] [--data FOLDER] [--only TEXT] [--first-seed N]

With --data, it also uses adult.csv, telco_churn.csv, spambase.csv and seoul_bike*.csv from there.
"""

import argparse
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, parallel_config
from scipy.stats import binom
from sklearn.linear_model import LogisticRegression

import ppu_core as ppu
from benchmarks.publishing import block, markdown_table
from ppu_core.scoring.decisions.reasons import Reason
from ppu_core.scoring.report import Report
from tests.support import mistakes, simulated
from tests.support.mistakes import ROWS, Case, Trial, changed, drawn, external

RATE, NOISE_LEVEL = 0.05, 0.05


def customers(seed: int) -> Trial:
    trial = drawn(simulated.customers, seed)
    # One row per customer, so that the new rows' sampling noise is binomial.
    return replace(trial, new=trial.new.drop_duplicates("customer"))


def overconfident(n_rows: int, seed: int) -> pd.DataFrame:
    return simulated.with_overconfident_model(simulated.plain(n_rows, seed))


UNSHIFTED: dict[str, Case] = {
    "good signal": partial(drawn, simulated.plain),
    "subscribers": partial(drawn, simulated.churn),
    "subscribers, 200 rows": partial(changed, lambda new, _: new, n_rows=200),
    "3% positives": partial(drawn, simulated.rare),
    "six rows per customer": customers,
    "shuffled labels": partial(drawn, partial(simulated.plain, signal=0)),
    "an overconfident model": partial(drawn, overconfident, probabilities={"yes": "p_yes"}),
    "an honest forest": partial(external, mistakes.FOREST, n_rows=ROWS),
    "honest boosting, ten times the rows": partial(external, mistakes.BOOSTING, n_rows=10 * ROWS),
    "an honest linear model": partial(external, LogisticRegression, n_rows=ROWS),
}
HARMLESS: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "next week's dates": lambda new: simulated.with_days(new, 365, 372, 0),
    "dates three years on": lambda new: simulated.with_days(new, 1460, 1467, 0),
    "an irrelevant number, up by half a deviation": lambda new: new.assign(logins=new.logins + 5),
    "an irrelevant number, up by five": lambda new: new.assign(logins=new.logins + 50),
    "an irrelevant number × 1,000": lambda new: new.assign(logins=new.logins * 1000),
    "an irrelevant category, all unseen": lambda new: new.assign(gender="not stated"),
}


def beyond_noise(events: int, trials: int, rate: float) -> bool:
    """Whether so many events would be rare at this rate."""
    return bool(binom.sf(events - 1, trials, rate) < NOISE_LEVEL)


def score(trial: Trial, seed: int) -> Report:
    table, new = trial.table, trial.new.drop(columns="y")
    if trial.appended:
        table, new = pd.concat([table, new], ignore_index=True), None
    return ppu.score_table(table, "y", new, RATE, random_state=seed, warn=False, **trial.options)


def one_run(case: Case, seed: int) -> dict[str, float]:
    trial = case(seed)
    try:
        report = score(trial, seed)
    except ppu.InputError:
        return {"refused": 1}
    assert report.table.batch is not None
    rows, truth = report.rows[-len(trial.new) :], trial.new.y.to_numpy()
    wrong, accepted = rows.ppu_prediction != truth, rows.ppu_decision == "accept"
    missed = (wrong & accepted).groupby(truth).agg(["sum", "size"])
    unchecked = (
        report.fitted.rule.decide(report.table.batch.scores, report.promise) == Reason.ACCEPTED
    )
    return {
        "accepted": accepted.mean(),
        "unchecked": unchecked.mean(),
        "error": wrong[accepted].mean(),
        "broken": beyond_noise(wrong[accepted].sum(), accepted.sum(), RATE),
        "class broken": any(beyond_noise(count, size, RATE) for count, size in missed.to_numpy()),
        "risk gap": abs(rows.ppu_error_risk.mean() - wrong.mean()),
        "adjusted": report.table.batch.adjustment.is_shifted,
        "held back": report.fitted.evidence.implausible is not None,
    }


def repeat(work: Callable[[int], Any], seeds: range) -> list[Any]:
    """One seed to a core."""

    def alone(seed: int) -> Any:
        with parallel_config(n_jobs=1):
            return work(seed)

    return list(Parallel(n_jobs=-1)(delayed(alone)(seed) for seed in seeds))


def print_cases(title: str, cases: Mapping[str, Case], seeds: range) -> None:
    counted = ["broken", "class broken", "adjusted", "held back", "refused"]
    shares, rows, everything = ["accepted", "unchecked", "error"], [], []
    for name, case in cases.items():
        runs = pd.DataFrame(repeat(partial(one_run, case), seeds), dtype=float)
        runs = runs.reindex(columns=[*shares, *counted, "risk gap"])
        means = ("" if np.isnan(v) else f"{v:.1%}" for v in runs[[*shares, "risk gap"]].mean())
        *shown, gap = means
        rows.append([name, *shown, *runs[counted].sum().astype(int), gap.replace("%", " points")])
        everything.append(runs)
    if everything:
        runs = pd.concat(everything)
        rows.append([f"all {len(runs)} runs", "", "", "", *runs[counted].sum().astype(int), ""])
        header = [title, "accepted", "unadjusted", "their error", *counted, "risk is off by"]
        print(markdown_table(header, rows))


def still_accepted(seed: int) -> list[float]:
    """For each harmless change, the share of the accepted rows that stay accepted."""
    trial = drawn(lambda n, s: simulated.with_days(simulated.churn(n, s), 0, 365, s), seed)
    before, new = score(trial, seed), trial.new.drop(columns="y")
    after = (before.score(change(new), warn=False) for change in HARMLESS.values())
    return [report.accepted[before.accepted].mean() for report in after]


def drift_gaps(seed: int) -> list[float]:
    """How far the evidence's error is from that of later rows, by default and with no time."""
    whole = simulated.drifting(ROWS * 4 // 3, seed)
    table, later = whole.iloc[:ROWS], whole.iloc[ROWS:]
    gaps = []
    for time in (None, False):
        report = ppu.score_table(table, "y", later, time=time, random_state=seed, warn=False)
        assert report.new_performance is not None
        gaps.append(abs(report.performance.accuracy - report.new_performance.accuracy))
    return gaps


def named_regions(seed: int) -> list[bool]:
    """Whether the planted region is named; and, with none planted, a region or any other group."""
    table = simulated.plain(ROWS, seed)
    planted = ppu.score_table(simulated.with_noisy_region(table, seed), "y").weak_groups
    clean = ppu.score_table(table, "y").weak_groups
    found = ((planted.column == "region") & (planted.group == "A")).any()
    return [found, (clean.column == "region").any(), not clean.empty]


def print_controls(seeds: range) -> None:
    stayed = zip(HARMLESS, np.transpose(repeat(still_accepted, seeds)), strict=True)
    rows = [[name, f"{kept.mean():.0%}", f"{kept.min():.0%}"] for name, kept in stayed]
    print(markdown_table(["harmless change", "stay accepted", "in the worst run"], rows))
    gaps = 100 * np.array(repeat(drift_gaps, seeds))
    print(
        f"\nOn a drifting table, the evidence misses the later error by "
        f"{gaps[:, 0].mean():.1f} points by default"
        f" and {gaps[:, 1].mean():.1f} with time=False; it is closer in "
        f"{(np.diff(gaps) > 0).sum()} of {len(gaps)}."
    )
    planted, region, anything = np.sum(repeat(named_regions, seeds), axis=0)
    print(
        f"A region with a quarter of its labels flipped is named as a weak group in {planted} "
        f"runs of {len(seeds)}. With none planted, a region is named in {region}, "
        f"and a group of any column in {anything}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=500)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--only", default="", help="the cases whose name has this text")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.repeats)
    shifted, unshifted = dict(mistakes.MISTAKES), dict(UNSHIFTED)
    for name, case, is_shifted in mistakes.real_tables(options.data):
        (shifted if is_shifted else unshifted)[name] = case
    for name, title, cases in (
        ("promises", "mistake or shift", shifted),
        ("no-shift", "no shift", unshifted),
    ):
        with block(name):
            print_cases(title, {n: case for n, case in cases.items() if options.only in n}, seeds)
    if not options.only:
        with block("harmless"):
            print_controls(seeds)


if __name__ == "__main__":
    main()
