"""The `ppu` command. Heavy imports wait until a subcommand needs them."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ppu_core.base.errors import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    typed = list(sys.argv[1:] if arguments is None else arguments)
    if not typed or (typed[0].startswith("-") and typed[0] not in ("-h", "--help")):
        typed.insert(0, "app")
    options = _parser().parse_args(typed)
    try:
        options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # As with `| head`. Python would complain again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        print(f"ppu: {error}", file=sys.stderr)
        return 2
    except InputError as error:
        print(f"ppu: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print("ppu: Out of memory. Split the table, or ignore some columns.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ppu", description="See how far to trust one prediction of a classifier."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    app = commands.add_parser("app", help="open the app in a browser (the default)")
    app.add_argument("--port", type=int, help="default: the first free one from 8501")
    app.add_argument("--host", help="the address to listen on (default: 127.0.0.1)")
    app.add_argument("--device", help="where the networks run, such as cuda (default: cpu)")
    app.set_defaults(run=_run_app)
    _add_score(commands)
    return parser


def _add_score(commands: Any) -> None:
    score = commands.add_parser(
        "score",
        help="decide which of a table's predictions need a human look",
        description="Fit on a labelled table, and add a prediction, its risk and a decision to "
        "each row.",
        argument_default=argparse.SUPPRESS,
    )
    score.set_defaults(run=_run_score, new=None, out=None, settings=None, save_settings=None, by=[])
    column: dict[str, Any] = {"metavar": "COLUMN"}
    columns = column | {"action": "append"}
    file: dict[str, Any] = {"metavar": "FILE", "type": Path}
    add = score.add_argument
    add("table", metavar="TABLE", type=Path, help="labelled rows: CSV, a workbook or Parquet")
    add("--target", **column, help="the column to predict")
    add("--new", metavar="TABLE", type=Path, help="score this table's rows instead")
    add("--max-error", metavar="RATE", type=_rate, help="such as 0.05 (the default) or 5%%")
    add("--out", **file, help=".csv or .xlsx (default: NAME_scored.csv, in this folder)")

    add = score.add_argument_group("reading").add_argument
    add("--encoding", metavar="NAME", help="of text that is not Unicode, such as cp1250")
    add("--sheet", metavar="NAME", help="of a workbook (default: the first that holds a table)")
    add("--new-encoding", metavar="NAME", help="the new table's, if it is another")
    add("--new-sheet", metavar="NAME", help="the new table's, if it is another")

    add = score.add_argument_group("column roles").add_argument
    add("--ignore", **columns, help="leave a column out (repeatable)")
    add("--keep", **columns, help="use a column that would be left out (repeatable)")
    add("--group", **column, help="rows that share its value stay in one fold")
    add("--no-group", dest="group", action="store_false", help="do not look for such a column")
    add("--time", **column, help="judge the latest rows by members trained on earlier ones")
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
    add("--prediction", **column, help="judge your own model by its held-out labels")
    add("--held-out", action="store_true", help="trust them even if they beat ours implausibly")

    add = score.add_argument_group("weekly work").add_argument
    add("--focus", metavar="CLASS", help="also write a queue of this class's likeliest rows")
    add("--budget", metavar="N", type=int, help="the queue's length (default: 100)")
    add("--queue-out", **file, help="where it goes (default: a new file beside --out)")
    add("--by", **columns, help="print the error by this column's groups (repeatable)")
    add("--settings", **file, help="read saved settings; other options override them")
    add("--save-settings", **file, help="save the settings as .json")


def _rate(text: str) -> float:
    try:
        return float(text.replace(",", ".").rstrip("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a rate such as 0.05 or 5%") from None


def _run_score(options: argparse.Namespace) -> None:
    typed = {name: value for name, value in vars(options).items() if name != "run"}
    if "target" not in typed and not options.settings:
        raise InputError("Name the column to predict with --target, or give --settings.")
    if "probabilities" in typed:
        pairs = [pair.split("=", 1) for pair in typed["probabilities"]]
        if any(len(pair) < 2 for pair in pairs):
            raise InputError("Write --probability as CLASS=COLUMN, such as Yes=p_yes.")
        typed["probabilities"] = dict(pairs)

    from ppu_core.cli.score import score_files

    # As an exception, so that a file that is half written is removed.
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        score_files(**typed)
    finally:
        signal.signal(signal.SIGTERM, before)


def _run_app(options: argparse.Namespace) -> None:
    from ppu_core.ui.server import serve

    serve(options.host, options.port, options.device)
