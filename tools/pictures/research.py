"""The pictures in the guides for researchers."""

import re
from base64 import b64encode
from dataclasses import replace

from playwright.sync_api import Locator, Page

from ppu_core.base.paths import APP_ROOT
from tests.support.driving import APP, server
from tools.pictures.camera import DOCS, Camera, Picture, first_example


def first_link(guide: str) -> str:
    """The guide's first link into the app, so that its picture is its own."""
    return re.findall(r"\(http://localhost:8501(/[^)]*)\)", (DOCS / guide).read_text("utf-8"))[0]


def thesis_figure(number: str) -> str:
    text = (DOCS / "reproduction.md").read_text("utf-8")
    return re.findall(rf"\[figure {number}\]: http://localhost:8501(.*)", text)[0]


def maps(page: Page) -> Locator:
    return page.locator(".ppu-maps").first


def library(camera: Camera) -> Locator:
    names = first_example("library.md")
    charts = [
        names[name].update_layout(width=560, height=440).to_html(full_html=False)
        for name in ("probability", "doubt")
    ]
    page = camera.tab()
    page.set_content(f'<main style="display: inline-flex">{"".join(charts)}</main>')
    page.locator(".js-plotly-plot").nth(1).locator(".main-svg").first.wait_for()
    return page.locator("main")


def plugins(camera: Camera) -> Locator:
    """It needs its own server. A page greys out when that stops, so this gives a still of it."""
    *command, port = APP
    with server([*command, "--plugin", str(APP_ROOT / "examples" / "plugin.py"), port]) as started:
        page = replace(camera, address=started[0]).visit(first_link("plugins.md"))
        still = b64encode(page.screenshot()).decode()
    tab = camera.tab()
    tab.set_content(f'<body style="margin: 0"><img src="data:image/png;base64,{still}"></body>')
    return tab.locator("img")


PICTURES: dict[str, Picture] = {
    "explore": lambda camera: camera.visit("/"),
    "library": library,
    "methods": lambda camera: maps(camera.visit(first_link("methods.md"))),
    "choosing": lambda camera: camera.visit(first_link("choosing.md")).get_by_test_id("stMain"),
    "plugins": plugins,
    "reproduction": lambda camera: maps(camera.visit(thesis_figure("4.1"))),
    "open-problems": lambda camera: maps(camera.visit(first_link("open-problems.md"), 660)),
}
