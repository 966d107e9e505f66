"""Starting the app and driving it in Chromium, for browser tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

APP = [str(Path(sys.executable).with_name("ppu")), "app", "--port"]
WINDOW: Any = {"width": 1366, "height": 768}
SETTLING_SECONDS = 0.25
ANY_CHART = ".js-plotly-plot, [data-ppu-map]"

_START_SECONDS = 120
_AT_REST = """() => document.querySelector('[data-test-script-state="notRunning"]')
    && document.querySelector('[data-testid="stMain"] [data-testid="stElementContainer"]')
    && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]')
    && !document.querySelector('[data-ppu-map="preview"]')
    && [...document.querySelectorAll('[class*="st-key-live-"]')]
        .every(place => place.querySelector('.ppu-maps'))
    && [...document.querySelectorAll('[data-testid="stPlotlyChart"]')]
        .every(chart => !chart.checkVisibility() || chart.querySelector('.main-svg'))"""


@contextmanager
def server(command: Sequence[str], base: str = "", **popen: Any) -> Iterator[tuple[str, int]]:
    """Run a command that takes a port last. Gives its address, with `base`, and its process id."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url, direct = (
        f"http://127.0.0.1:{port}{base}",
        urllib.request.build_opener(urllib.request.ProxyHandler({})),
    )
    environment = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}
    process = subprocess.Popen(
        [*command, str(port)], env=environment, stdout=subprocess.DEVNULL, **popen
    )
    try:
        deadline = time.monotonic() + _START_SECONDS
        while True:
            with suppress(OSError), direct.open(f"{url}/_stcore/health", timeout=_START_SECONDS):
                break
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The server did not start: {command}")
            time.sleep(0.05)
        yield url, process.pid
    finally:
        process.kill()
        process.wait()


@contextmanager
def chromium() -> Iterator[Browser]:
    """The system's Chromium, or else the one that `playwright install chromium` fetched."""
    found = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=next(filter(None, found), None))


def settle(page: Page) -> None:
    """Wait for the script's end and exact maps, twice over, since a rerun may be about to start."""
    for _ in range(2):
        page.wait_for_timeout(1000 * SETTLING_SECONDS)
        page.wait_for_function(_AT_REST, timeout=120_000)
