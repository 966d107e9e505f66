"""Checks an installed `ppu` command: python tests/installed.py COMMAND [WHEEL]"""

import subprocess
import sys
import zipfile
from pathlib import Path

from support.driving import WINDOW, chromium, server

from ppu_core.base.paths import ASSETS

PAGES = "compare sensitivity lessons decomposition tracin second-order evidential titanic score"

command, *wheels = sys.argv[1:]
for wheel in wheels:
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"ppu_core"}
    assert "ppu_core/py.typed" in names

table = str(ASSETS / "titanic.csv")
subprocess.run([command, "score", table, "--target", "survived"], check=True, capture_output=True)
assert len(Path("titanic_scored.csv").read_bytes().splitlines()) == 1310

with chromium() as browser, server([command, "--port"]) as (address, _):
    page = browser.new_page(viewport=WINDOW)
    for name in ["", *PAGES.split(), "scoreboard"]:
        page.goto(f"{address}/{name}")
        page.locator(".js-plotly-plot").first.wait_for(timeout=120_000)
        assert page.url.split("?")[0] == f"{address}/{name}"
print("The installed command scores a table and opens every page.")
