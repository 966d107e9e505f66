"""`ppu app`: serve the app."""

import argparse
import signal
from typing import Any

from ppu_core.cli.plugins import add_plugin_options, load_plugin_options


def add_parser(commands: Any) -> None:
    app = commands.add_parser("app", help="open the app in a browser (the default)")
    app.set_defaults(run=run)
    app.add_argument("--port", type=int, help="default: the first free one from 8501")
    app.add_argument("--host", help="the address to listen on (default: 127.0.0.1)")
    app.add_argument("--device", help="where the networks run, such as cuda (default: cpu)")
    app.add_argument("--headless", action="store_true", help="do not open a browser")
    add_plugin_options(app)


def run(options: argparse.Namespace) -> int:
    # The server closes its connections at Ctrl+C, and then passes the signal on. Let that end the
    # process: nothing is left to save, and Python would wait for every fit that is under way.
    usual = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        load_plugin_options(options)

        from ppu_core.ui.server import serve

        serve(options.host, options.port, options.device, options.headless)
    finally:
        signal.signal(signal.SIGINT, usual)
    return 0
