"""`ppu app`: serve the app."""

import argparse
from typing import Any

from ppu_core.cli.plugins import add_plugin_options, load_plugin_options


def add_parser(commands: Any) -> None:
    app = commands.add_parser("app", help="open the app in a browser (the default)")
    app.set_defaults(run=run)
    app.add_argument("--port", type=int, help="default: the first free one from 8501")
    app.add_argument("--host", help="the address to listen on (default: 127.0.0.1)")
    app.add_argument("--device", help="where the networks run, such as cuda (default: cpu)")
    add_plugin_options(app)


def run(options: argparse.Namespace) -> int:
    load_plugin_options(options)

    from ppu_core.ui.server import serve

    serve(options.host, options.port, options.device)
    return 0
