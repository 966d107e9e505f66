"""From key press to painted chart, against a bare Streamlit page in the same run.

python -m benchmarks.browser [PAGE, CLASSIFIER or METHOD ...]
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.driving import APP, WINDOW, chromium, server, settle
from benchmarks.timing import print_header, print_row
from ppu_core.measures.methods import METHODS
from ppu_core.models.classifiers import CLASSIFIERS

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


def slider_moves(page: Page, label: str, key: str, count: int, charts: int = 2) -> float:
    press = partial(page.get_by_role("slider", name=label).press, key)
    return statistics.median(to_paint(page, press, charts) for _ in range(count))


def opened(browser: Browser, address: str) -> tuple[Page, float]:
    page, start = browser.new_page(viewport=WINDOW), time.perf_counter()
    page.goto(address)
    page.locator(".hm image").nth(1).wait_for(state="attached", timeout=120_000)
    seconds = time.perf_counter() - start
    settle(page)
    return page, seconds


def main() -> None:
    only = sys.argv[1:]

    def report(what: str, seconds: float, floor: float) -> None:
        print_row([what, f"{seconds:.2f} s", f"{seconds / floor:.1f}×"])

    print_header("what", "time", "of the bare page's")
    with chromium() as browser, server(APP) as (app, _):
        with server(BARE) as (bare, _):
            opened(browser, bare)[0].close()  # The browser's own first page is slow.
        with server(BARE) as (cold, _):
            page, first_visit = opened(browser, cold)
            floor = slider_moves(page, "Variance", "ArrowRight", 9)
            page.close()
        report("the bare page: a slider move", floor, floor)
        page, seconds = opened(browser, app)
        report("first visit to a new server", seconds, first_visit)
        report("a slider move", slider_moves(page, "Variance", "ArrowRight", 9), floor)
        report("settings seen before", slider_moves(page, "Variance", "ArrowLeft", 9), floor)

        for group, pages in PAGES.items():
            for title, slider in pages.items():
                if only and title not in only:
                    continue
                page.get_by_test_id("stTopNavSection").filter(has_text=group).click()
                link = page.get_by_test_id("stTopNavDropdownLink").filter(has_text=title)
                report(f"{title}: opening", to_paint(page, link.click, 1), floor)
                if slider:
                    report(
                        f"{title}: a slider move",
                        slider_moves(page, slider, "ArrowRight", 3, 1),
                        floor,
                    )
        page.close()
        for kind, declared in (("classifier", CLASSIFIERS), ("method", METHODS)):
            for seed, (name, entry) in enumerate(declared.items(), 1):
                if only and name not in only:
                    continue
                page, _ = opened(
                    browser,
                    f"{app}/?{kind}={name}&seed={seed}&n_samples={500 + (kind == 'method')}",
                )
                report(entry.label, slider_moves(page, "Variance", "ArrowRight", 3), floor)
                page.close()


if __name__ == "__main__":
    main()
