"""How many rows are accepted on halves of real tables, and how often the promise breaks.

python -m benchmarks.acceptance [FILE:TARGET ...] [--splits N] [--before CHECKOUT] [--nested]

With --before, another checkout of this project scores the same halves. With --nested, the training
rows are ever larger parts of one half.
"""

import argparse
import io
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

import pandas as pd

import ppu_core as ppu
from benchmarks.real_tables import add_table_options, halves, real_tables
from benchmarks.timing import print_header, print_row

RATES = (0.05, 0.1)
NESTED_ROWS = (250, 500, 750, 1000, 1500, 2000, 3000)

# The other checkout's package is imported first, and then this file runs with it.
_WITH_OTHER_PACKAGE = """
import runpy, sys
sys.path.insert(0, sys.argv.pop(1)); import ppu_core; sys.path.pop(0)
runpy.run_module("benchmarks.acceptance", run_name="__main__")
"""


def runs(options: argparse.Namespace) -> Iterator[dict[str, Any]]:
    for name, frame, target in real_tables(options.tables):
        for seed in range(options.first_seed, options.first_seed + options.splits):
            train, test = halves(frame, seed)
            for size in NESTED_ROWS if options.nested else [len(train)]:
                report = ppu.score_table(train[:size], target, test, random_state=seed, warn=False)
                for rate in RATES:
                    found = report.at(rate).new_performance
                    assert found is not None
                    classes = found.classes()
                    covered = report.at(rate).performance.classes().protection != "unprotected"
                    yield {
                        "table": f"{name}, {size:,} rows" if options.nested else name,
                        "rate": rate,
                        "accepted": found.share_accepted,
                        "error over": found.accepted_error > rate,
                        "class over": (classes.missed[covered] > rate).any(),
                        "broken": found.breach is not None,
                    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_table_options(parser, splits=4)
    parser.add_argument("--before", metavar="CHECKOUT")
    parser.add_argument("--nested", action="store_true")
    parser.add_argument("--json", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    now = pd.DataFrame(runs(options))
    if options.json:
        print(now.to_json())
        return
    sides = {"": now}
    if options.before:
        command = [sys.executable, "-c", _WITH_OTHER_PACKAGE, options.before, *sys.argv[1:]]
        printed = subprocess.run([*command, "--json"], capture_output=True, text=True, check=True)
        sides[", before"] = pd.read_json(io.StringIO(printed.stdout))
    shares = pd.DataFrame(
        {
            f"at {rate:.0%}{side}": found[found.rate == rate]
            .groupby("table", sort=False)
            .accepted.mean()
            for rate in RATES
            for side, found in sides.items()
        }
    )
    print_header("table", *shares)
    for name, row in shares.iterrows():
        print_row([name, *(f"{share:.0%}" for share in row)])
    print_row(["mean", *(f"{share:.1%}" for share in shares.mean())])
    counted = ["error over", "class over", "broken"]
    print_header("rate", "splits", *counted)
    for side, found in sides.items():
        for rate, part in found.groupby("rate"):
            print_row([f"{rate:.0%}{side}", len(part), *part[counted].sum()])


if __name__ == "__main__":
    main()
