"""Starting the server."""

import os
import socket

from streamlit.web import cli

from ppu_core.base.errors import InputError
from ppu_core.base.paths import APP_ROOT
from ppu_core.models.neural.devices import DEVICE_VARIABLE, find_device


def serve(host: str | None, port: int | None, device: str | None, headless: bool) -> None:
    """Run the app until interrupted. Streamlit reads `.streamlit/` beside `app.py`."""
    _check_can_listen(host or "127.0.0.1", port)
    os.environ[DEVICE_VARIABLE] = str(find_device(device))
    flags = {"--server.address": host, "--server.port": port, "--server.headless": headless}
    given = [f"{flag}={value}" for flag, value in flags.items() if value]
    print("Starting PPU Explorer...", flush=True)
    cli.main(["run", str(APP_ROOT / "app.py"), *given], prog_name="ppu")


def _check_can_listen(host: str, port: int | None) -> None:
    if port is not None and not 1 <= port <= 65535:
        raise InputError(f"The port must be from 1 to 65535, not {port}.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, 0), family=family).close()
    except (OSError, TypeError):  # The second is for a name that cannot be encoded.
        raise InputError(
            f"{host!r} is not an address of this computer. To let others in, use --host 0.0.0.0."
        ) from None
    try:
        socket.create_server((host, port or 0), family=family).close()
    except OSError:
        raise InputError(
            f"Port {port} is taken or reserved. Choose another, or leave out --port."
        ) from None
