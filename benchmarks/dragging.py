"""How closely the maps follow a hand, counted from what is on screen in Chromium.

python -m benchmarks.dragging [sliders] [release] [figure] [regression] [calibration]
    [CLASSIFIER or METHOD ...]

Every drag has its own seed, so that the server has seen none of its pictures before.
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import count

from playwright.sync_api import Browser, Page

from benchmarks.publishing import print_row, printed_table
from benchmarks.screen import (
    arrival,
    bare_page,
    bare_seconds,
    beside,
    key_press,
    opened,
    stop_watching,
    watch,
)
from ppu_core.experiments.engine.settings import PARAMETERS
from ppu_core.experiments.studies.lessons import thesis_figures
from ppu_core.measures.methods import METHODS
from ppu_core.models.classifiers import CLASSIFIERS
from ppu_core.models.regression.regressors import REGRESSORS
from tests.support.driving import APP, chromium, server

APPROACH_SECONDS, DRAG_SECONDS = 0.5, 1.5
MAIN_SLIDERS = ("Separation", "Class variance", "Sample size")
CALIBRATION_SLIDERS = (("temperature", "Temperature"), ("temperature", "Shift"), ("sets", "Shift"))

_SEEDS = count(1)


def drag(page: Page, label: str, end: float, seconds: float) -> tuple[int, int]:
    """Take a thumb to a share of its track and hold it. Counts the values and the pictures."""
    thumb = page.get_by_role("slider", name=label)
    thumb.scroll_into_view_if_needed()
    at = thumb.locator("xpath=../..").bounding_box()
    track = page.get_by_test_id("stSlider").filter(has=thumb).bounding_box()
    assert at
    assert track
    x, y = at["x"] + at["width"] / 2, at["y"] + at["height"] / 2
    first = float(thumb.input_value())
    page.mouse.move(x, y)
    page.wait_for_timeout(1000 * APPROACH_SECONDS)
    watch(page)
    page.mouse.down()
    start, share = time.perf_counter(), 0.0
    while share < 1:
        share = min(1, (time.perf_counter() - start) / seconds)
        page.mouse.move(x + share * (track["x"] + end * track["width"] - x), y)
    pictures = page.evaluate("new Set(screenLog.shown.map(one => `${one.parts}`)).size - 1")
    step = float(thumb.get_attribute("step") or 1)
    return round(abs(float(thumb.input_value()) - first) / step), pictures


def count_pictures(visit: Callable[[str], Page], what: str, query: str, label: str) -> None:
    page = visit(query)
    passed, pictures = drag(page, label, 1, DRAG_SECONDS)
    print_row([what, passed, pictures, f"{pictures / DRAG_SECONDS:.0f}"])
    page.close()


def release(visit: Callable[[str], Page]) -> float:
    page = visit("")
    drag(page, "Class variance", 0.5, 0.4)
    page.mouse.up()
    seconds = arrival(page, exact=True)
    page.close()
    return seconds


def report(what: str, seconds: float, floor: float) -> None:
    print_row([what, f"{seconds:.2f} s", f"{floor:.2f} s", f"{seconds / floor:.1f}×"])


def time_figure(browser: Browser, app: str, bare: Page) -> None:
    """The thesis's figure 4.1: eight classifiers, each on 64 fresh samples."""
    link = next(figure.link for figure in thesis_figures() if figure.number == "4.1")
    for training, address in (("the thesis's", link), ("our", link.split("&neural_net")[0])):
        page, _ = opened(browser, f"{app}{address}&seed={next(_SEEDS)}")
        drag(page, "Class variance", 0.5, 0.1)
        page.mouse.up()
        exact = arrival(page, exact=True)
        start = page.evaluate("screenLog.start")
        times = [(one["time"] - start) / 1000 for one in stop_watching(page)[-2:]]
        page.close()
        floor = bare_seconds(bare)
        report(f"figure 4.1 with {training} training: all previewed", max(0, times[0]), floor)
        report(f"figure 4.1 with {training} training: all exact", exact, floor)


def main() -> None:
    wanted = set(sys.argv[1:]) or {
        "sliders",
        "release",
        "figure",
        "regression",
        "calibration",
        *CLASSIFIERS,
        *METHODS,
    }
    with chromium() as browser, server(APP) as (app, _), bare_page(browser) as (bare, _):

        def visit(query: str, path: str = "") -> Page:
            return opened(browser, f"{app}/{path}?seed={next(_SEEDS)}&{query}")[0]

        with printed_table("dragging", "drag", "values passed", "pictures", "a second"):
            for label in MAIN_SLIDERS if "sliders" in wanted else ():
                count_pictures(visit, label, "", label)
            for key, declared in (("classifier", CLASSIFIERS), ("method", METHODS)):
                for name in filter(wanted.__contains__, declared):
                    if name != PARAMETERS[key].default:
                        count_pictures(
                            visit, declared[name].label, f"{key}={name}", "Class variance"
                        )
            for name, model in REGRESSORS.items() if "regression" in wanted else ():
                on_page = partial(visit, path="regression")
                count_pictures(
                    on_page, f"Regression: {model.label}", f"model={name}", "Noise level"
                )
            for view, label in CALIBRATION_SLIDERS if "calibration" in wanted else ():
                on_page = partial(visit, path="calibration")
                count_pictures(on_page, f"Calibration, {view}: {label}", f"view={view}", label)

        with printed_table("letting-go", "what", "time", "the bare page", "ratio"):
            if "release" in wanted:
                report("release to the exact picture", *beside(bare, partial(release, visit), 5))
                page, floor = visit(""), bare_seconds(bare)
                presses = [
                    key_press(page, "Class variance", "ArrowRight", exact=False) for _ in range(7)
                ]
                page.close()
                report("a key press to a new picture", statistics.median(presses), floor)
            if "figure" in wanted:
                time_figure(browser, app, bare)


if __name__ == "__main__":
    main()
