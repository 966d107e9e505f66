"""How many rows are accepted on halves of real tables, and how often the promise breaks.

python -m benchmarks.acceptance [FILE:TARGET ...] [--splits N] [--nested]

With --nested, the training rows are ever larger parts of one half.
"""

import argparse
from collections.abc import Iterator
from typing import Any

import pandas as pd

import ppu_core as ppu
from benchmarks.publishing import markdown_table, print_block
from benchmarks.real_tables import add_table_options, halves, real_tables

RATES = (0.05, 0.1)
BREAKS = {
    "broken": "the promise broke by more than chance",
    "error over": "the error among accepted rows exceeded the rate at all",
    "class over": "some class's missed share exceeded the rate at all",
}
NESTED_ROWS = (250, 500, 750, 1000, 1500, 2000, 3000)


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
    add_table_options(parser, splits=5)
    parser.add_argument("--nested", action="store_true")
    found = pd.DataFrame(runs(parser.parse_args()))
    shares = found.pivot_table("accepted", "table", "rate", sort=False)
    rates = [f"at {rate:.0%}" for rate in shares]
    rows = [
        *shares.map("{:.0%}".format).itertuples(),
        ["mean", *shares.mean().map("{:.1%}".format)],
    ]
    counts = found.groupby("rate")[list(BREAKS)].sum().T.rename(index=BREAKS)
    heading = f"of {len(found) // len(RATES)} splits, those in which"
    tables = (["table", *rates], rows), ([heading, *rates], counts.itertuples())
    print_block("acceptance", "\n\n".join(markdown_table(*table) for table in tables))


if __name__ == "__main__":
    main()
