"""Starting the server."""

import os

from streamlit.web import cli

from ppu_core.base.errors import InputError
from ppu_core.base.paths import APP_ROOT
from ppu_core.models.neural.devices import DEVICE_VARIABLE, find_device


def serve(host: str | None, port: int | None, device: str | None) -> None:
    """Run the app until interrupted. Streamlit reads `.streamlit/` beside `app.py`."""
    if port is not None and not 1 <= port <= 65535:
        raise InputError(f"The port must be from 1 to 65535, not {port}.")
    os.environ[DEVICE_VARIABLE] = str(find_device(device))
    flags = {"--server.address": host, "--server.port": port}
    given = [f"{flag}={value}" for flag, value in flags.items() if value]
    cli.main(["run", str(APP_ROOT / "app.py"), *given], prog_name="ppu")
