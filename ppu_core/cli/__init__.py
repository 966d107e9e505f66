"""The `ppu` command.

Each subcommand is a module with `add_parser(commands)`, whose parser names the function to `run`.
That returns the exit status, and does any heavy import itself, so that `--help` is quick.
"""

import argparse
import os
import sys
from collections.abc import Sequence

from ppu_core import __version__
from ppu_core.base.errors import InputError
from ppu_core.cli import app, apply, check, export, score
from ppu_core.cli.terminal import printable

COMMANDS = (app, score, apply, check, export)


def main(arguments: Sequence[str] | None = None) -> int:
    typed = list(sys.argv[1:] if arguments is None else arguments)
    if not typed or (typed[0].startswith("-") and typed[0] not in ("-h", "--help", "--version")):
        typed.insert(0, "app")
    options = _parser().parse_args(typed)
    try:
        status = vars(options).pop("run")(options)
        sys.stdout.flush()
    except BrokenPipeError:  # As with `| head`. Python would complain again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (OSError, InputError) as error:
        print(f"ppu: {printable(str(error))}", file=sys.stderr)
        return 2
    except MemoryError:
        print("ppu: Out of memory. Split the table, or ignore some columns.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ppu", description="See how far to trust one prediction of a classifier."
    )
    parser.add_argument("--version", action="version", version=f"ppu {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in COMMANDS:
        command.add_parser(commands)
    return parser
