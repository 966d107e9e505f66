"""What the checks for near copies, drift, leakage and shift add to the time of scoring.

python -m benchmarks.checks

The other side fits and scores the same rows with every check left out.
"""

from functools import partial

import numpy as np
import pandas as pd

import ppu_core as ppu
from benchmarks.publishing import print_row, printed_table
from benchmarks.timing import timed
from ppu_core.scoring.decisions.promise import Promise
from ppu_core.scoring.fitted_job import FittedJob
from ppu_core.scoring.model.preparing import prepare_training_data
from ppu_core.tables.parse.table import parse_table
from tests.support import mistakes, simulated

SIZES = ((500, 200), (3000, 4000), (30_000, 30_000), (3000, 300_000))
CHANGES: dict[str, mistakes.Change] = {
    "no shift": lambda new, _: new,
    "another class mix": mistakes.leavers(0.55),
    "an irrelevant column moved": mistakes.scaled("logins", 1000),
}


def unchecked(table: pd.DataFrame, new: pd.DataFrame) -> None:
    job = ppu.Job("y", group=False, time=False)
    fitted = FittedJob.fit(prepare_training_data(parse_table(table), job))
    scores = fitted.model.predict(fitted.model.schema.parse(new).features)
    fitted.rule.decide(scores, Promise.of(job, fitted.model.schema.labels))


def checked(table: pd.DataFrame, new: pd.DataFrame) -> None:
    repr(ppu.score_table(table, "y", new, warn=False))


def main() -> None:
    checked(simulated.churn(500, 0), simulated.churn(500, 1))
    with printed_table("check-times", "labelled rows", "new rows", "unchecked", *CHANGES):
        for n_labelled, n_new in SIZES:
            table = simulated.with_days(simulated.churn(n_labelled, 1), 0, 365, 1)
            later = simulated.with_days(simulated.churn(3 * n_new, 2), 365, 372, 2).sample(frac=1)
            seconds = []
            for change in CHANGES.values():
                new = change(later, np.random.default_rng(0))[:n_new].drop(columns="y")
                turns = [
                    [timed(partial(work, table, new))[0] for work in (unchecked, checked)]
                    for _ in range(5 if n_labelled + n_new < 10_000 else 2)
                ]
                seconds.append(np.median(turns, axis=0))
            added = (f"{ours / bare - 1:+.0%}" for bare, ours in seconds)
            print_row([f"{n_labelled:,}", f"{n_new:,}", f"{seconds[0][0]:.1f} s", *added])


if __name__ == "__main__":
    main()
