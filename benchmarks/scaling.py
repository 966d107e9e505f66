"""Time and peak memory of scoring as the tables grow, through each interface.

python -m benchmarks.scaling [--limits] [--through command|library|page ...]
    [LABELLED,NEW,COLUMNS,CLASSES ...]
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from benchmarks.publishing import print_row, printed_table
from benchmarks.timing import traced
from tests.support.driving import APP, WINDOW, chromium, server, settle

SHAPES = ["1000,0,20,2", "100000,0,20,2", "1000000,0,20,2", "1000,0,1999,2"]
AT_THE_LIMITS = ["100000,0,330,2", "16000,0,1999,2", "20000,1000000,20,10"]

_LIBRARY = """
import sys, time
from ppu_core import read_table, score_table
start = time.perf_counter()
table, *new = map(read_table, sys.argv[1:])
score_table(table, "y", *new).rows
print(time.perf_counter() - start)
"""


def write_table(path: Path, n_rows: int, n_columns: int, n_classes: int, seed: int) -> None:
    """Noisy classes around fixed centres; every fifth column is a category."""
    rng = np.random.default_rng(seed)
    y, centres = rng.integers(n_classes, size=n_rows), np.random.default_rng(0)
    columns = {}
    for column in range(n_columns):
        values = centres.normal(0, 0.6 * (column < 20), n_classes)[y] + rng.normal(size=n_rows)
        words = np.array(list("abcdefg"))[(values + 3.5).clip(0, 6).astype(int)]
        columns[f"x{column}"] = words if column % 5 == 4 else values.round(3)
    csv.write_csv(pa.table(columns | {"y": y}), path)


def run(command: list[str | Path]) -> tuple[float, float, str]:
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        seconds, peak = traced(process.pid, process.wait)
        if process.returncode:
            raise RuntimeError(f"Failed: {command}")
        output.seek(0)
        return seconds, peak, output.read()


def through_command(table: Path, new: Path | None) -> tuple[float, float]:
    """From start to exit, with the imports and the written file."""
    options: list[str | Path] = ["--target", "y", "--out", table.with_name("out.csv")]
    options += ["--new", new] if new else []
    return run([APP[0], "score", table, *options])[:2]


def through_library(table: Path, new: Path | None) -> tuple[float, float]:
    """`read_table` and `score_table`, after the imports."""
    _, peak, printed = run([sys.executable, "-c", _LIBRARY, table, *([new] if new else [])])
    return float(printed), peak


def through_page(table: Path, new: Path | None) -> tuple[float, float]:
    """From choosing the files to the drawn result. The memory is the server's."""
    with chromium() as browser, server(APP) as (address, pid):
        page = browser.new_page(viewport=WINDOW)
        page.set_default_timeout(3_600_000)
        page.goto(f"{address}/score")
        page.locator(".js-plotly-plot").wait_for()
        settle(page)

        def upload() -> None:
            for index, path in enumerate(filter(None, (table, new))):
                page.locator("input[type=file]").nth(index).set_input_files(path)
            n_rows = (new or table).read_bytes().count(b"\n") - 1
            page.get_by_text(f"of {n_rows:,} rows").first.wait_for()
            page.locator('[data-test-script-state="notRunning"]').wait_for()

        return traced(pid, upload)


INTERFACES = {"command": through_command, "library": through_library, "page": through_page}


def measure(shape: str, interfaces: list[str], folder: Path) -> list[str]:
    n_labelled, n_new, n_columns, n_classes = sizes = [int(size) for size in shape.split(",")]
    table, new = folder / "table.csv", folder / "new.csv"
    for seed, (path, count) in enumerate(((table, n_labelled), (new, n_new)), 1):
        write_table(path, count, n_columns, n_classes, seed)
    megabytes = max(path.stat().st_size for path in (table, new)) / 2**20
    found = (INTERFACES[name](table, new if n_new else None) for name in interfaces)
    cells = (f"{seconds:.1f} s, {peak:.1f} GB" for seconds, peak in found)
    return [*(f"{size:,}" for size in sizes), f"{megabytes:.3g} MB", *cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*")
    parser.add_argument("--limits", action="store_true", help="the largest, through the command")
    parser.add_argument("--through", action="append", choices=list(INTERFACES))
    options = parser.parse_args()
    name, shapes, interfaces = "scaling", SHAPES, list(INTERFACES)
    if options.limits:
        name, shapes, interfaces = "scaling-at-the-limits", AT_THE_LIMITS, ["command"]
    interfaces = options.through or interfaces
    with printed_table(
        name, "labelled rows", "new rows", "columns", "classes", "file", *interfaces
    ):
        for shape in options.shapes or shapes:
            with tempfile.TemporaryDirectory() as folder:
                print_row(measure(shape, interfaces, Path(folder)))


if __name__ == "__main__":
    main()
