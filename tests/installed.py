"""Checks an installed `ppu` command: python tests/installed.py COMMAND [WHEEL]"""

import subprocess
import sys
import zipfile
from pathlib import Path

from support.driving import ANY_CHART, WINDOW, chromium, server

from ppu_core import __version__
from ppu_core.base.paths import ASSETS

WITH_MAPS = """compare sensitivity lessons regression decomposition second-order calibration tracin
active-learning evidential?view=toy"""
WITH_CHARTS = "titanic score scoreboard"

# Every map on the page is exact, and has more than one colour on its canvas.
PAINTED = """() => {
    const maps = [...document.querySelectorAll('.ppu-canvas')]
        .filter(map => map.checkVisibility({visibilityProperty: true}));
    return maps.length && maps.every(map => {
        if (!map.closest('[data-ppu-map=exact]') || !map.width || !map.height) return false;
        const {data} = map.getContext('2d').getImageData(0, 0, map.width, map.height);
        return new Uint32Array(data.buffer).some((pixel, _, all) => pixel !== all[0]);
    });
}"""

command, *wheels = sys.argv[1:]
for wheel in wheels:
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"ppu_core"}
    assert "ppu_core/py.typed" in names
    assert {"LICENSE", "NOTICE.md"} <= {Path(name).name for name in names}
    live = {path.name for path in (ASSETS / "live").iterdir()}
    assert {"index.js", "maps.css"} <= live
    assert live == {Path(name).name for name in names if "/assets/live/" in name}

assert subprocess.check_output([command, "--version"], text=True).split() == ["ppu", __version__]

table = str(ASSETS / "titanic.csv")
for arguments in (
    ["score", table, "--target", "survived", "--save-model", "m.ppu", "--report", "report.html"],
    ["apply", "m.ppu", table, "--out", "applied.csv"],
    ["check", "titanic_scored.csv", "--target", "survived"],
    ["export", "regression", "--out", "lesson.html"],
):
    subprocess.run([command, *arguments], check=True, stdout=subprocess.DEVNULL)
for name in ("titanic_scored.csv", "applied.csv"):
    assert len(Path(name).read_bytes().splitlines()) == 1310
assert all(b"<script" in Path(name).read_bytes() for name in ("report.html", "lesson.html"))

with chromium() as browser, server([command, "--port"]) as (address, _):
    page = browser.new_page(viewport=WINDOW)
    page.set_default_timeout(120_000)
    faults = []
    page.on("pageerror", lambda error: faults.append(error.stack))
    for name in ["", *WITH_MAPS.split(), *WITH_CHARTS.split()]:
        print(f"Opening /{name}", flush=True)
        page.goto(f"{address}/{name}")
        if name in WITH_CHARTS.split():
            page.locator(ANY_CHART).first.wait_for()
        else:
            page.wait_for_function(PAINTED, polling=200)
        assert page.url.split("?")[0] == f"{address}/{name}".split("?")[0]
        assert not page.get_by_test_id("stException").count(), name
        assert not faults, (name, faults)
    # Only the modules are served. The types beside them are for the checker.
    assert page.evaluate("fetch('ppu/live/types.d.ts').then(answer => answer.status)") == 404
print("The installed command scores, applies, checks, exports and paints every page.")
