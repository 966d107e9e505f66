"""What a teacher makes, on a small and a large input, through each interface that offers it.

python -m benchmarks.teaching

A link is opened in a new tab of a server that has not computed it, so its time includes loading the
app. The library's time is that of the same numbers, without the picture.
"""

import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser

import ppu_core as ppu
from benchmarks.publishing import print_row, printed_table
from benchmarks.screen import opened
from benchmarks.timing import timed
from tests.browser.actions import download
from tests.support.driving import APP, chromium, server

SEED, SIZES = 27, (80, 4000)
TOY = ppu.Toy("circular")
GRID = np.stack(np.meshgrid(*np.linspace(*TOY.bounds(), 100).T), axis=-1).reshape(-1, 2)
FIGURES = {"two maps": f"/?seed={SEED}", "a comparison": f"/compare?seed={SEED}"}


def bands(model: str, n_rows: int) -> None:
    x, noise = np.random.default_rng(SEED).normal(size=(2, n_rows))
    ppu.regression_bands(model, x, np.sin(x) + 0.3 * noise, np.linspace(-3, 3, 200))


def calibrated_sets(n_rows: int) -> None:
    network = ppu.NeuralNet(random_state=SEED).fit(*TOY.sample(n_rows, SEED))
    X, y = TOY.sample(n_rows, SEED + 1)
    proba = network.predict_proba(X)
    scaled = partial(ppu.apply_temperature, temperature=ppu.fit_temperature(proba, y))
    ppu.conformal_sets(scaled(proba), y, scaled(network.predict_proba(GRID)))


def estimated_bias(n_rows: int) -> None:
    X, y = TOY.sample(n_rows, SEED)
    proba = ppu.Ensemble("neural_net", random_state=SEED).fit(X, y).member_proba(GRID)
    ppu.estimate_decomposition(proba, X, y, GRID)


FEATURES: dict[str, tuple[Callable[[int], None], str]] = {
    "bands of a Gaussian process": (
        partial(bands, "gaussian_process"),
        "/regression?model=gaussian_process",
    ),
    "bands of networks": (partial(bands, "neural_net"), "/regression?model=neural_net"),
    "calibration and sets": (calibrated_sets, "/calibration?view=sets"),
    "estimated bias": (estimated_bias, "/?method=bias"),
}


def save_figure(browser: Browser, address: str) -> float:
    """From the click on a chart that is already shown."""
    page, _ = opened(browser, address)
    page.get_by_role("button", name="Save the figure").first.click()
    seconds, _ = timed(partial(download, page, "SVG, two columns"))
    page.close()
    return seconds


def export(*lessons: str) -> tuple[float, float]:
    """The command's seconds, and the file's MB."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "course.html")
        command = [APP[0], "export", *lessons, "--out", str(out)]
        seconds, _ = timed(lambda: subprocess.run(command, check=True, capture_output=True))
        return seconds, out.stat().st_size / 1e6


def main() -> None:
    def row(what: str, size: str, *seconds: float | None) -> None:
        print_row([what, size, *("" if one is None else f"{one:.2f} s" for one in seconds)])

    with printed_table("teaching", "what", "input", "library", "command", "page"):
        with chromium() as browser, server(APP) as (app, _):
            opened(browser, app)[0].close()  # So that nothing pays for imports.
            ppu.page_figure("/")
            for name, (work, link) in FEATURES.items():
                work(30)
                for n_rows in SIZES:
                    page, seconds = opened(browser, f"{app}{link}&n_samples={n_rows}&seed={SEED}")
                    page.close()
                    row(name, f"{n_rows:,} rows", timed(partial(work, n_rows))[0], None, seconds)
            for size, link in FIGURES.items():
                drawn, _ = timed(partial(ppu.page_figure, link))
                row("a figure for a paper", size, drawn, None, save_figure(browser, app + link))
        for size, lessons in (("one lesson", ["regression"]), ("the course", [])):
            seconds, megabytes = export(*lessons)
            row(f"lessons as one file ({megabytes:.1f} MB)", size, None, seconds, None)


if __name__ == "__main__":
    main()
