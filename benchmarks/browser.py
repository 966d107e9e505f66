"""Opening each page and moving one of its sliders, against a bare Streamlit page.

python -m benchmarks.browser [PAGE ...]
"""

import sys
from functools import partial

from playwright.sync_api import Page

from benchmarks.screen import bare_page, beside, key_press, opened, report, to_paint
from benchmarks.timing import print_header
from tests.support.driving import APP, chromium, server

PAGES = {
    "Explore": {"Compare": "Class variance", "Sensitivity": "Class variance"},
    "Learn": {
        "Lessons": "Sample size",
        "Regression": "Gap",
        "Decomposition": "Class variance",
        "TracIn": "Class variance",
        "Second order": "Class variance",
        "Calibration": "Temperature",
        "Evidential networks": "Chance of heads",
    },
    "Real data": {"Titanic": "Masked up to age", "Score a table": "", "Scoreboard": "Seeds"},
}


def time_pages(page: Page, bare: Page, only: list[str]) -> None:
    for group, pages in PAGES.items():
        for title, slider in pages.items():
            if only and title not in only:
                continue
            page.get_by_test_id("stTopNavSection").filter(has_text=group).click()
            link = page.get_by_test_id("stTopNavDropdownLink").filter(has_text=title)
            beside(bare, f"{title}: opening", partial(to_paint, page, link.click), 1)
            if slider:
                move = partial(key_press, page, slider, "ArrowRight")
                beside(bare, f"{title}: a slider move", move, 3)


def main() -> None:
    print_header("what", "time", "the bare page", "ratio")
    with chromium() as browser, server(APP) as (app, _), bare_page(browser) as (bare, floor):
        page, seconds = opened(browser, app)
        report("first visit to a new server", seconds, floor)
        time_pages(page, bare, sys.argv[1:])


if __name__ == "__main__":
    main()
