"""Opening each page and moving one of its sliders, against a bare Streamlit page.

python -m benchmarks.browser [PAGE ...]
"""

import sys
from functools import partial

from playwright.sync_api import Page

from benchmarks.publishing import print_row, printed_table
from benchmarks.screen import bare_page, beside, key_press, opened, to_paint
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
        "Active learning": "",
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
            opening = _cell(*beside(bare, partial(to_paint, page, link.click), 1))
            move = partial(key_press, page, slider, "ArrowRight")
            print_row([title, opening, _cell(*beside(bare, move, 3)) if slider else ""])


def _cell(seconds: float, floor: float) -> str:
    return f"{seconds:.2f} s, {seconds / floor:.1f}×"


def main() -> None:
    with (
        chromium() as browser,
        server(APP) as (app, _),
        bare_page(browser) as (bare, floor),
        printed_table("pages", "page", "opening", "a slider move"),
    ):
        page, seconds = opened(browser, app)
        print_row(["Explorer, on a new server", _cell(seconds, floor), ""])
        time_pages(page, bare, sys.argv[1:])


if __name__ == "__main__":
    main()
