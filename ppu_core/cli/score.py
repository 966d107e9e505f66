"""`ppu score`: its options. `score_files.py` does the work."""

import argparse
from pathlib import Path
from typing import Any

from ppu_core.base.errors import InputError
from ppu_core.cli.arguments import (
    COLUMN,
    COLUMNS,
    FILE,
    add_limits,
    add_output,
    add_reading,
    amount,
    by_class,
    class_column,
    class_cost,
    confidence,
)
from ppu_core.cli.plugins import add_plugin_options, load_plugin_options
from ppu_core.cli.terminal import exiting_on_sigterm


def add_parser(commands: Any) -> None:
    score = commands.add_parser(
        "score",
        help="decide which of a table's predictions need a human look",
        description="Fit on a labelled table, and add a prediction, its risk and a decision to "
        "each row.",
        argument_default=argparse.SUPPRESS,
    )
    score.set_defaults(run=run, new=None, out=None, settings=None, save_settings=None, by=[])
    add = score.add_argument
    add("table", metavar="TABLE", type=Path, help="labelled rows: CSV, a workbook or Parquet")
    add("--target", **COLUMN, help="the column to predict")
    add("--new", metavar="TABLE", type=Path, help="score this table's rows instead")
    add_output(add)
    add("--save-model", **FILE, help="also save the fitted model, for ppu apply, as .ppu")
    add("--report", dest="report_out", **FILE, help="also write a report for a reviewer, as .html")

    add = score.add_argument_group("the promise").add_argument
    add_limits(add)
    add("--confidence", metavar="LEVEL", type=confidence, help="0.9 (the default), 90%% or average")

    add = score.add_argument_group("costs and explanations").add_argument
    add(
        "--cost",
        dest="costs",
        metavar="CLASS=AMOUNT",
        type=class_cost,
        action="append",
        help="of missing a row of that class (repeatable; default: 1)",
    )
    add("--review-cost", metavar="AMOUNT", type=amount, help="of a review, in the same unit")
    add("--explain", action="store_true", help="add the three columns that weigh most in each row")
    add("--withhold", **COLUMNS, help="never name this column in an explanation (repeatable)")

    add = score.add_argument_group("reading").add_argument
    add_reading(add)
    add("--new-encoding", metavar="NAME", help="the new table's, if it is another")
    add("--new-sheet", metavar="NAME", help="the new table's, if it is another")

    add = score.add_argument_group("column roles").add_argument
    add("--ignore", **COLUMNS, help="leave a column out (repeatable)")
    add("--keep", **COLUMNS, help="use a column that would be left out (repeatable)")
    add("--group", **COLUMN, help="rows that share its value stay in one fold")
    add("--no-group", dest="group", action="store_false", help="do not look for such a column")
    add("--time", **COLUMN, help="judge the latest rows by members trained on earlier ones")
    add("--no-time", dest="time", action="store_false", help="not even if the rows drift in time")

    add = score.add_argument_group("models").add_argument
    add("--classifier", metavar="NAME", help="auto (the default), knn, svm, logistic, ...")
    add("--method", dest="methods", metavar="NAME", action="append", help="add, say, bregman")
    add("--percentiles", action="store_true", help="give those as ranks among the labelled rows")
    add("--seed", dest="random_state", metavar="N", type=int, help="default: 0")
    add(
        "--probability",
        dest="probabilities",
        metavar="CLASS=COLUMN",
        action="append",
        help="judge your own model by its held-out probabilities (repeatable)",
    )
    add("--prediction", **COLUMN, help="judge your own model by its held-out labels")
    add("--held-out", action="store_true", help="trust them even if they beat ours implausibly")

    add = score.add_argument_group("weekly work").add_argument
    add("--focus", metavar="CLASS", help="also write a queue of this class's likeliest rows")
    add("--budget", metavar="N", type=int, help="the queue's length (default: 100)")
    add("--queue-out", **FILE, help="where it goes (default: a new file beside --out)")
    add("--by", **COLUMNS, help="print the error by this column's groups (repeatable)")
    add("--settings", **FILE, help="read saved settings; other options override them")
    add("--save-settings", **FILE, help="save the settings as .json")
    add_plugin_options(score, lessons=False)


def run(options: argparse.Namespace) -> int:
    load_plugin_options(options)
    typed = vars(options)
    if "target" not in typed and not options.settings:
        raise InputError("Name the column to predict with --target, or give --settings.")
    if "probabilities" in typed:
        pairs = [class_column(text) for text in typed["probabilities"]]
        typed["probabilities"] = by_class(pairs, "--probability")
    if "costs" in typed:
        typed["costs"] = by_class(typed["costs"], "--cost")

    from ppu_core.cli.score_files import score_files

    with exiting_on_sigterm():
        score_files(**typed)
    return 0
