"""Taking a picture of the app, or of what a guide's example draws."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Locator, Page

from ppu_core.base.paths import APP_ROOT
from tests.support.driving import WINDOW, settle

DOCS = APP_ROOT / "docs"


@dataclass(frozen=True)
class Camera:
    """A browser, a running app, and an empty folder for the files that a picture needs."""

    browser: Browser
    address: str
    folder: Path

    def tab(self, height: int = WINDOW["height"]) -> Page:
        return self.browser.new_page(viewport=WINDOW | {"height": height})

    def visit(self, link: str, height: int = WINDOW["height"]) -> Page:
        """A new tab on a link of the app, such as `/compare?problem=moons`, once it is at rest."""
        page = self.tab(height)
        page.goto(self.address + link)
        settle(page)
        return page

    def chart(self, figure: Any, width: int = 900, height: int = 450) -> Locator:
        """A Plotly figure, drawn in a new tab."""
        page = self.tab(height + 50)
        page.set_content(figure.update_layout(width=width, height=height).to_html())
        page.locator(".main-svg").first.wait_for()
        return page.locator(".js-plotly-plot")


Picture = Callable[[Camera], Page | Locator]


def first_example(guide: str) -> dict[str, Any]:
    """The names that a guide's first Python example leaves, so that its picture is its own."""
    names: dict[str, Any] = {}
    exec(re.findall(r"```python\n(.*?)```", (DOCS / guide).read_text("utf-8"), re.S)[0], names)
    return names
