"""python -m tools.pictures.animation    records the README's drag again, at its real speed"""

import base64
import io
import time
from typing import Any

import numpy as np
from PIL import Image
from playwright.sync_api import Page

from tests.browser.actions import grab, visit
from tests.support.driving import APP, chromium, server
from tools.pictures.camera import DOCS

WINDOW: Any = {"width": 1200, "height": 560}
SLIDER, STEPS, SECONDS_EACH_WAY = "Class variance", 28, 1.5
WIDTH, FRAME_SECONDS, REST_SECONDS = 840, 0.08, 0.9

# A headless browser draws no pointer.
_POINTER = """() => {
    const dot = document.body.appendChild(document.createElement('div'));
    dot.style = `position: fixed; z-index: 1000000; width: 30px; height: 30px; margin: -15px;
        border: 2px solid #222; border-radius: 50%; background: #2222; pointer-events: none`;
    const follow = at => Object.assign(dot.style, {left: `${at.x}px`, top: `${at.y}px`});
    addEventListener('pointermove', follow, true);
}"""


def record(page: Page) -> dict[float, str]:
    """What Chromium painted during a drag there and back, by the time of each frame."""
    session, frames = page.context.new_cdp_session(page), {}

    def keep(frame: dict[str, Any]) -> None:
        frames[frame["metadata"]["timestamp"]] = frame["data"]
        session.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

    page.evaluate(_POINTER)
    drag_to = grab(page, SLIDER)
    page.wait_for_timeout(1000 * REST_SECONDS)
    session.on("Page.screencastFrame", keep)
    session.send("Page.startScreencast", {"format": "png"})
    for first, last in ((0, STEPS), (STEPS, 0)):
        start = time.perf_counter()
        while (share := (time.perf_counter() - start) / SECONDS_EACH_WAY) < 1:
            drag_to(first + share * (last - first))
            page.wait_for_timeout(10)
        drag_to(last)
        page.wait_for_timeout(1000 * REST_SECONDS)
    session.send("Page.stopScreencast")
    return frames


def save(frames: dict[float, str]) -> None:
    times, pictures = np.array(sorted(frames)), []
    ticks = np.arange(times[0], times[-1] + REST_SECONDS, FRAME_SECONDS)
    for shown in times[np.searchsorted(times, ticks, side="right") - 1]:
        picture = Image.open(io.BytesIO(base64.b64decode(frames[shown]))).convert("RGB")
        picture.thumbnail((WIDTH, WIDTH), Image.Resampling.LANCZOS)
        pictures.append(picture)
    pictures[0].save(
        DOCS / "images" / "drag.webp",
        save_all=True,
        append_images=pictures[1:],
        duration=round(1000 * FRAME_SECONDS),
        loop=0,
        quality=75,
    )


if __name__ == "__main__":
    with chromium() as browser, server(APP) as (address, _):
        tab = browser.new_page(viewport=WINDOW)
        visit(tab, f"{address}/?method=flip&circular.noise=0.15")
        save(record(tab))
