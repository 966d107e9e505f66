"""The `ppu` command. Heavy imports wait until a subcommand needs them."""

import argparse
import sys
from collections.abc import Sequence

from ppu_core.base.errors import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    given = list(sys.argv[1:] if arguments is None else arguments)
    if not given or (given[0].startswith("-") and given[0] not in ("-h", "--help")):
        given.insert(0, "app")
    options = _parser().parse_args(given)
    try:
        options.run(options)
    except InputError as error:
        print(f"ppu: {error}", file=sys.stderr)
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
    app.set_defaults(run=_run_app)
    return parser


def _run_app(options: argparse.Namespace) -> None:
    from ppu_core.ui.server import serve

    serve(options.host, options.port)
