"""`ppu apply`: score a table of any size with a saved model."""

import argparse
import json
from pathlib import Path
from typing import Any

from ppu_core.cli.arguments import add_output, add_reading, rate
from ppu_core.cli.terminal import exiting_on_sigterm, say, terminal_progress


def add_parser(commands: Any) -> None:
    apply = commands.add_parser(
        "apply",
        help="score a table of any size with a saved model",
        description="Add a prediction, its risk and a decision to each row, with no new fit.",
        argument_default=argparse.SUPPRESS,
    )
    apply.set_defaults(run=run)
    add = apply.add_argument
    add("model", metavar="MODEL", type=Path, help="a file from ppu score --save-model")
    add("table", metavar="TABLE", type=Path, help="the rows to score: CSV, a workbook or Parquet")
    add_output(add)
    add("--max-error", metavar="RATE", type=rate, help="such as 0.05 or 5%% (default: the model's)")
    add("--explain", action="store_true", help="add the columns that weigh most in each row")
    add("--json", action="store_true", help="print the summary as JSON, for a scheduler")

    add_reading(apply.add_argument_group("reading").add_argument)


def run(options: argparse.Namespace) -> int:
    from ppu_core.cli.files import default_output
    from ppu_core.scoring.streaming.applying import apply_model

    typed = vars(options)
    model, table, as_json = typed.pop("model"), typed.pop("table"), typed.pop("json", False)
    out = typed.pop("out", None) or default_output(table)
    with exiting_on_sigterm(), terminal_progress() as progress:
        applied = apply_model(model, table, out, progress=progress, warn=False, **typed)
    if as_json:
        print(json.dumps(applied.to_dict()))
    else:
        cautions = (f"Caution: {text}" for text in applied.cautions)
        lines = [*applied.notes, applied.headline, applied.promise, applied.advice]
        lines += [*applied.findings, *cautions]
        say(*filter(None, lines), "", f"Wrote {applied.output}")
    return 0
