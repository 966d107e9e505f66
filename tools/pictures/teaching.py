"""The pictures in the guide to the app, and in the guides for teachers."""

import re
import subprocess
from contextlib import ExitStack
from dataclasses import replace

import plotly.graph_objects as go
from playwright.sync_api import Locator, Page

from ppu_core.figures.common.style import CLASS_COLOURS
from tests.support.driving import APP, server, settle
from tools.pictures.camera import DOCS, Camera, Picture, first_example

PPU = APP[0]


def lecture(camera: Camera) -> Page:
    page = camera.visit("/lessons?lecture=true")
    page.set_viewport_size({"width": 1180, "height": 680})  # For a smaller file.
    page.get_by_role("button", name="Reveal").click()
    settle(page)
    return page


def own_lesson(camera: Camera) -> Page:
    """The guide's lesson file, on a second server that lasts as long as the tab."""
    blocks = re.findall(r"```toml\n(.*?)```", (DOCS / "lessons.md").read_text("utf-8"), re.S)
    (camera.folder / "neighbours.toml").write_text("\n".join(blocks), "utf-8")
    with ExitStack() as running:
        command = [PPU, "app", "--lessons", str(camera.folder), "--port"]
        address, _ = running.enter_context(server(command))
        page = replace(camera, address=address).visit("/lessons?lesson=neighbours")
        page.get_by_test_id("stSidebar").get_by_text("Why?").click()
        settle(page)
        stop = running.pop_all().close
    page.on("close", lambda _: stop())
    return page


def homework(camera: Camera) -> Page:
    file = camera.folder / "week-1.html"
    subprocess.run([PPU, "export", "regression", "noise", "--out", file], check=True)
    page = camera.tab()
    page.goto(file.as_uri())
    page.locator(".ppu-canvas").first.wait_for()
    return page


def reliability(camera: Camera) -> Locator:
    names = first_example("calibration.md")
    figure = go.Figure(layout={"template": "simple_white", "margin": {"t": 20}})
    figure.add_scatter(
        x=[0.5, 1], y=[0.5, 1], name="ideal", mode="lines", line={"dash": "dot", "color": "grey"}
    )
    for name, colour in zip(("after", "before"), CLASS_COLOURS, strict=False):
        curve = names[name]
        figure.add_scatter(x=curve.confidence, y=curve.accuracy, name=name, line_color=colour)
    figure.update_layout(xaxis_title="confidence", yaxis_title="accuracy")
    return camera.chart(figure, 600, 420)


def paper_figure(camera: Camera) -> Locator:
    figure = first_example("figures.md")["figure"]
    return camera.chart(figure, figure.layout.width, figure.layout.height)


PICTURES: dict[str, Picture] = {
    "trust-map": lambda camera: camera.visit("/?problem=moons&classifier=logistic&trust=true"),
    "compare-classifiers": lambda camera: camera.visit("/compare?problem=moons").get_by_test_id(
        "stMain"
    ),
    "sweep-neighbours": lambda camera: camera.visit(
        "/sensitivity?problem=moons&classifier=knn&sweep=knn.n_neighbors"
    ),
    "lecture": lecture,
    "own-lesson": own_lesson,
    "homework": homework,
    "reliability": reliability,
    "conformal-sets": lambda camera: camera.visit("/calibration?view=sets", 660),
    "paper-figure": paper_figure,
}
