"""From key press to painted chart, against a bare Streamlit page in the same run.

python -m benchmarks.browser [PAGE, CLASSIFIER or METHOD ...]
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.timing import print_header, print_row
from ppu_core.experiments.studies.lessons import thesis_figures
from ppu_core.measures.methods import METHODS
from ppu_core.models.classifiers import CLASSIFIERS
from tests.support.driving import APP, SETTLING_SECONDS, WINDOW, chromium, server, settle

BARE = [sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("bare_page.py"))]
BARE += ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false", "--server.port"]
PAGES = {
    "Explore": {"Compare": "Variance", "Sensitivity": "Variance"},
    "Learn": {
        "Lessons": "Sample size",
        "Decomposition": "Variance",
        "TracIn": "Variance",
        "Second order": "Variance",
        "Evidential networks": "Chance of heads",
    },
    "Real data": {"Titanic": "Masked up to age", "Score a table": "", "Scoreboard": "Seeds"},
}

# To and fro between two values, Streamlit would not even send the pictures again.
_BARE_KEYS = cycle(["ArrowRight"] * 40 + ["ArrowLeft"] * 40)

# Resolves, in seconds from the next key press or click, once `count` charts that were not there
# before have been drawn and a frame has been painted.
_WATCH = """count => {
    const charts = () => [...document.querySelectorAll('.js-plotly-plot')]
        .filter(chart => chart.querySelector('.cartesianlayer .trace, .hm image'));
    const old = new Set(charts().map(chart => chart.data));
    window.painted = new Promise(resolve => {
        let start;
        for (const kind of ['keydown', 'pointerdown'])
            addEventListener(kind, () => { start ??= performance.now() }, true);
        const look = () => start && charts().filter(chart => !old.has(chart.data)).length >= count
            ? requestAnimationFrame(() => resolve((performance.now() - start) / 1000))
            : requestAnimationFrame(look);
        look();
    });
}"""


def to_paint(page: Page, act: Callable[[], object], charts: int) -> float:
    page.evaluate(_WATCH, charts)
    act()
    seconds = page.evaluate("window.painted")
    settle(page)
    return seconds


def slider_move(page: Page, label: str, key: str, charts: int = 2) -> float:
    return to_paint(page, partial(page.get_by_role("slider", name=label).press, key), charts)


def opened(browser: Browser, address: str) -> tuple[Page, float]:
    page, start = browser.new_page(viewport=WINDOW), time.perf_counter()
    page.goto(address)
    page.locator(".hm image").nth(1).wait_for(state="attached", timeout=120_000)
    seconds = time.perf_counter() - start
    settle(page)
    return page, seconds


def report(what: str, seconds: float, floor: float) -> None:
    print_row([what, f"{seconds:.2f} s", f"{floor:.2f} s", f"{seconds / floor:.1f}×"])


def beside(bare: Page, what: str, act: Callable[[], float], count: int) -> None:
    """The two pages take turns, since the machine's speed drifts."""
    ours, floors = [], []
    for index, key in enumerate(islice(_BARE_KEYS, max(count, 3))):
        floors.append(slider_move(bare, "Variance", key))
        ours += [act()] if index < count else []
    report(what, statistics.median(ours), statistics.median(floors))


def time_pages(page: Page, bare: Page, only: list[str]) -> None:
    for group, pages in PAGES.items():
        for title, slider in pages.items():
            if only and title not in only:
                continue
            page.get_by_test_id("stTopNavSection").filter(has_text=group).click()
            link = page.get_by_test_id("stTopNavDropdownLink").filter(has_text=title)
            beside(bare, f"{title}: opening", partial(to_paint, page, link.click, 1), 1)
            if slider:
                move = partial(slider_move, page, slider, "ArrowRight", 1)
                beside(bare, f"{title}: a slider move", move, 3)


def time_declared(browser: Browser, app: str, bare: Page, only: list[str]) -> None:
    for kind, declared in (("classifier", CLASSIFIERS), ("method", METHODS)):
        for seed, (name, entry) in enumerate(declared.items(), 1 + 100 * (kind == "method")):
            if not only or name in only:
                page, _ = opened(browser, f"{app}/?{kind}={name}&seed={seed}")
                beside(bare, entry.label, partial(slider_move, page, "Variance", "PageUp"), 3)
                page.close()


def time_figure(browser: Browser, app: str) -> None:
    """The thesis's figure 4.1: eight classifiers, each on 64 fresh samples."""
    link = next(figure.link for figure in thesis_figures() if figure.number == "4.1")
    page, _ = opened(browser, f"{app}{link}&seed=7")
    page.wait_for_function("document.querySelectorAll('.hm image').length == 16")
    settle(page)
    start = time.perf_counter()
    first = slider_move(page, "Variance", "ArrowRight", 1)
    whole = time.perf_counter() - start - SETTLING_SECONDS
    print(f"\nFigure 4.1, after a move: {first:.1f} s to its first panels, {whole:.1f} s to all.")
    page.close()


def main() -> None:
    only = sys.argv[1:]
    print_header("what", "time", "the bare page", "ratio")
    with chromium() as browser, server(APP) as (app, _):
        with server(BARE) as (address, _):
            opened(browser, address)[0].close()  # The browser's own first page is slow.
        with server(BARE) as (address, _):
            (bare, floor), (page, seconds) = opened(browser, address), opened(browser, app)
            report("first visit to a new server", seconds, floor)
            # After one step the server works out the next, which a jump cannot profit from.
            for what, key, count in (
                ("a slider, step by step", "ArrowRight", 15),
                ("settings seen before", "ArrowLeft", 15),
                ("a slider's jump", "PageUp", 5),
            ):
                beside(bare, what, partial(slider_move, page, "Variance", key), count)
            time_pages(page, bare, only)
            page.close()
            time_declared(browser, app, bare, only)
        time_figure(browser, app)


if __name__ == "__main__":
    main()
