"""`ppu check`: did stored decisions keep the promise, by the labels that arrived later?"""

import argparse
from pathlib import Path
from typing import Any

from ppu_core.base.errors import InputError
from ppu_core.base.wording import percent
from ppu_core.cli.arguments import COLUMN, COLUMNS, FILE, add_limits, add_reading
from ppu_core.cli.terminal import say, table_lines


def add_parser(commands: Any) -> None:
    check = commands.add_parser(
        "check",
        help="check stored decisions against the labels that arrived later",
        description="Say whether the promise held, is broken, or cannot be judged yet. The exit "
        "status is 1 if it is broken, 2 for bad input, and otherwise 0.",
        argument_default=argparse.SUPPRESS,
    )
    check.set_defaults(run=run)
    add = check.add_argument
    add("scored", metavar="SCORED", type=Path, help="scored rows: CSV, a workbook or Parquet")
    add("--target", **COLUMN, help="the column with the true labels")
    add("--labels", metavar="TABLE", type=Path, help="the table that has them, if it is another")
    add("--key", **COLUMN, help="the column that identifies a row in both tables")
    add_limits(add)
    add("--settings", **FILE, help="take the target, the limits and --group from saved settings")
    add("--by", **COLUMNS, help="also judge each of this column's groups (repeatable)")
    add("--group", **COLUMN, help="rows that share its value count as one piece of evidence")
    add("--json", action="store_true", help="print the result as JSON, for a scheduler")

    add = check.add_argument_group("reading").add_argument
    add_reading(add)
    add("--labels-encoding", metavar="NAME", help="the labels' table's, if it is another")
    add("--labels-sheet", metavar="NAME", help="the labels' table's")


def run(options: argparse.Namespace) -> int:
    from ppu_core.cli.files import read_settings, read_table_file
    from ppu_core.scoring.auditing.audit import audit

    typed = vars(options)
    as_json, encoding = typed.pop("json", False), typed.pop("encoding", None)
    labels_as = typed.pop("labels_encoding", encoding), typed.pop("labels_sheet", None)
    if "settings" in typed:
        job = read_settings(typed.pop("settings"))
        saved = ("target", "max_error", "max_missed", "group")
        typed = {name: getattr(job, name) for name in saved} | typed
    if "target" not in typed:
        raise InputError("Name the column with the true labels with --target, or give --settings.")
    scored = read_table_file(typed.pop("scored"), encoding, typed.pop("sheet", None))
    if "labels" in typed:
        typed["labels"] = read_table_file(typed["labels"], *labels_as)

    result = audit(scored, **typed)
    if as_json:
        print(result.to_json())
    else:
        verdict, *reasons = str(result).splitlines()
        say(verdict)
        if "max_error" not in typed:
            rate = percent(result.overall.limit.iloc[0])
            say(
                f"No --max-error was given, so {rate} was assumed. "
                "Give the rate that you scored with."
            )
        say(*reasons)
        for table in (result.overall, result.classes, result.groups):
            if len(table):
                say("", *table_lines(table))
    return int(result.verdict == "broken")
