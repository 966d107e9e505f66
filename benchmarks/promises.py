"""Whether the error rate is kept on new rows, over repeated simulated tables.

python -m benchmarks.promises [--repeats N]
"""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import ppu_core as ppu
from benchmarks import simulated
from benchmarks.tables import beyond_noise
from benchmarks.timing import print_header, print_row

ROWS, NEW_ROWS, RATE = 3000, 12_000, 0.05

Maker = Callable[[int, int], pd.DataFrame]

CASES: dict[str, tuple[Maker, dict[str, Any]]] = {
    "good signal": (simulated.plain, {}),
    "3% positives": (simulated.rare, {}),
    "six rows per customer": (simulated.customers, {}),
    "shuffled labels": (partial(simulated.plain, signal=0), {}),
    "shuffled, 3% positives": (partial(simulated.plain, signal=0, offset=-3.5), {}),
    "an overconfident model": (
        lambda n, seed: simulated.with_overconfident_model(simulated.plain(n, seed)),
        {"probabilities": {"yes": "p_yes"}},
    ),
}


def one_table(make: Maker, options: dict[str, Any], seed: int) -> dict[str, float]:
    table, new = make(ROWS, seed), make(NEW_ROWS, seed + 10_000)
    # One row per customer, so that the new rows' sampling noise is binomial.
    new = new.drop_duplicates("customer") if "customer" in new else new
    rows = ppu.score_table(table, "y", new, RATE, random_state=seed, **options).rows
    wrong, accepted = rows.ppu_prediction != rows.y, rows.ppu_decision == "accept"
    missed = (wrong & accepted).groupby(rows.y).agg(["sum", "size"])
    return {
        "accepted": accepted.mean(),
        "error": wrong[accepted].mean(),
        "broken": beyond_noise(wrong[accepted].sum(), accepted.sum(), RATE),
        "class broken": any(beyond_noise(count, size, RATE) for count, size in missed.to_numpy()),
        "risk gap": abs(rows.ppu_error_risk.mean() - wrong.mean()),
    }


def drift_gaps(seed: int) -> list[float]:
    """How far the evidence's error is from that of later rows, with and without a time column."""
    whole = simulated.drifting(ROWS * 4 // 3, seed)
    table, later = whole.iloc[:ROWS], whole.iloc[ROWS:]
    gaps = []
    for time in ("day", None):
        report = ppu.score_table(table, "y", later, time=time, random_state=seed)
        assert report.outcome is not None
        gaps.append(abs(report.evidence.accuracy - report.outcome.accuracy))
    return gaps


def named_regions(seed: int) -> list[bool]:
    """Whether the planted region is named; and, with none planted, a region or any other group."""
    table = simulated.plain(ROWS, seed)
    planted = ppu.score_table(simulated.with_noisy_region(table, seed), "y").weak_groups
    clean = ppu.score_table(table, "y").weak_groups
    found = ((planted.column == "region") & (planted.group == "A")).any()
    return [found, (clean.column == "region").any(), not clean.empty]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=10)
    seeds = range(500, 500 + parser.parse_args().repeats)
    print_header("table", "accepted", "their error", "rate broken", "for a class", "risk is off by")
    for name, (make, options) in CASES.items():
        runs = pd.DataFrame([one_table(make, options, seed) for seed in seeds])
        counts = (f"{runs[column].sum()} of {len(runs)}" for column in ("broken", "class broken"))
        error = "" if runs.error.isna().all() else f"{runs.error.mean():.1%}"
        off = f"{100 * runs['risk gap'].mean():.1f} points"
        print_row([name, f"{runs.accepted.mean():.1%}", error, *counts, off])
    gaps = 100 * np.array([drift_gaps(seed) for seed in seeds])
    print(
        f"\nDrift: the evidence misses the later error by {gaps[:, 0].mean():.1f} points with time "
        f"and {gaps[:, 1].mean():.1f} without; it is closer in "
        f"{(np.diff(gaps) > 0).sum()} of {len(gaps)}."
    )
    planted, region, anything = np.sum([named_regions(seed) for seed in seeds], axis=0)
    print(
        f"Groups, in {len(seeds)} runs: the planted one is named in {planted}. With none planted, "
        f"a region is named in {region}, and a group of any column in {anything}."
    )


if __name__ == "__main__":
    main()
