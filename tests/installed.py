"""Checks an installed `ppu` command: python tests/installed.py COMMAND [WHEEL]"""

import subprocess
import sys
import zipfile
from pathlib import Path

from support.driving import ANY_CHART, WINDOW, chromium, server

from ppu_core.base.paths import ASSETS

PAGES = """compare sensitivity lessons regression decomposition second-order calibration tracin
active-learning evidential titanic score"""

command, *wheels = sys.argv[1:]
for wheel in wheels:
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"ppu_core"}
    assert "ppu_core/py.typed" in names
    live = {path.name for path in (ASSETS / "live").iterdir()}
    assert {"index.js", "maps.css"} <= live
    assert live == {Path(name).name for name in names if "/assets/live/" in name}

table = str(ASSETS / "titanic.csv")
for arguments in (
    ["score", table, "--target", "survived", "--save-model", "m.ppu", "--report", "report.html"],
    ["apply", "m.ppu", table, "--out", "applied.csv"],
    ["check", "titanic_scored.csv", "--target", "survived"],
    ["export", "regression", "--out", "lesson.html"],
):
    subprocess.run([command, *arguments], check=True, capture_output=True)
for name in ("titanic_scored.csv", "applied.csv"):
    assert len(Path(name).read_bytes().splitlines()) == 1310
assert all(b"<script" in Path(name).read_bytes() for name in ("report.html", "lesson.html"))

with chromium() as browser, server([command, "--port"]) as (address, _):
    page = browser.new_page(viewport=WINDOW)
    for name in ["", *PAGES.split(), "scoreboard"]:
        page.goto(f"{address}/{name}")
        page.locator(ANY_CHART).first.wait_for(timeout=120_000)
        assert page.url.split("?")[0] == f"{address}/{name}"
    page.goto(address)
    page.locator("[data-ppu-map=exact]").wait_for(timeout=120_000)
    # Only the modules are served. The types beside them are for the checker.
    assert page.evaluate("fetch('ppu/live/types.d.ts').then(answer => answer.status)") == 404
print("The installed command scores, applies, checks, exports and opens every page.")
