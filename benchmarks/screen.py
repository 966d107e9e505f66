"""Timing what is on screen in Chromium, against a bare Streamlit page in the same run."""

import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page

from tests.support.driving import WINDOW, server, settle

BARE = [sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("bare_page.py"))]
BARE += ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false", "--server.port"]
# To and fro between two values, Streamlit would not even send the pictures again.
_BARE_KEYS = cycle(["ArrowRight"] * 40 + ["ArrowLeft"] * 40)

# Notes the time of each key press and release, and of each screen frame that shows a new picture.
# A map is told by its pixels, and a Plotly chart by its data.
_WATCH = """() => {
    const probe = Object.assign(document.createElement('canvas'), {width: 24, height: 24})
        .getContext('2d', {willReadFrequently: true});
    const pixels = canvas => (probe.drawImage(canvas, 0, 0, 24, 24),
        probe.getImageData(0, 0, 24, 24).data.reduce((sum, x) => (31 * sum + x) | 0, 0));
    const ids = new Map(), idOf = data => ids.get(data) ?? (ids.set(data, ids.size), ids.size - 1);
    const look = () => {
        const maps = document.querySelector('[data-ppu-map]');
        const charts = [...document.querySelectorAll('.js-plotly-plot')]
            .filter(chart => chart.querySelector('.cartesianlayer .trace, .hm image'));
        const canvases = [...maps?.querySelectorAll('canvas') ?? []];
        const parts = maps ? canvases.slice(0, 2).map(pixels) : charts.map(c => idOf(c.data));
        return {parts, state: maps?.dataset.ppuMap ?? 'exact'};
    };
    const log = window.screenLog = {start: null, shown: [look()], stop: false};
    for (const kind of ['keydown', 'pointerup'])
        addEventListener(kind, () => { log.start ??= performance.now() }, true);
    const channel = new MessageChannel();  // Its message arrives once the frame has been painted.
    channel.port1.onmessage = () => {
        const now = look(), last = log.shown.at(-1);
        if (now.parts.length && `${now.parts}${now.state}` != `${last.parts}${last.state}`)
            log.shown.push({...now, time: performance.now()});
        if (!log.stop) requestAnimationFrame(() => channel.port2.postMessage(0));
    };
    channel.port2.postMessage(0);
}"""
# The first picture after the gesture in which every part is new, and which is exact if it must be.
_ARRIVAL = """exact => {
    const {start, shown: [first, ...later]} = window.screenLog;
    const found = later.find(one => start && one.time > start && (!exact || one.state == 'exact')
        && one.parts.slice(0, 2).every(part => !first.parts.includes(part)));
    return found && (found.time - start) / 1000;
}"""


def watch(page: Page) -> None:
    page.evaluate(_WATCH)


def stop_watching(page: Page) -> list[dict[str, Any]]:
    return page.evaluate("(window.screenLog.stop = true, window.screenLog.shown.slice(1))")


def arrival(page: Page, exact: bool) -> float:
    """Seconds from the first key press or release since `watch`."""
    return page.wait_for_function(_ARRIVAL, arg=exact, polling=100, timeout=120_000).json_value()


def to_paint(page: Page, act: Callable[[], object], exact: bool = True) -> float:
    watch(page)
    act()
    seconds = arrival(page, exact)
    stop_watching(page)
    settle(page)
    return seconds


def key_press(page: Page, label: str, key: str, exact: bool = True) -> float:
    return to_paint(page, partial(page.get_by_role("slider", name=label).press, key), exact)


def opened(browser: Browser, address: str) -> tuple[Page, float]:
    page, start = browser.new_page(viewport=WINDOW), time.perf_counter()
    page.goto(address)
    page.locator(".hm image, [data-ppu-map=exact]").last.wait_for(state="attached", timeout=120_000)
    seconds = time.perf_counter() - start
    settle(page)
    return page, seconds


@contextmanager
def bare_page(browser: Browser) -> Iterator[tuple[Page, float]]:
    """The page on a new server, and how long its first visit took."""
    with server(BARE) as (address, _):
        opened(browser, address)[0].close()  # The browser's first page is slow.
    with server(BARE) as (address, _):
        yield opened(browser, address)


def bare_seconds(bare: Page, count: int = 3) -> float:
    return statistics.median(
        key_press(bare, "Class variance", key) for key in islice(_BARE_KEYS, count)
    )


def beside(bare: Page, act: Callable[[], float], count: int) -> tuple[float, float]:
    """Our seconds and the bare page's, timed before and after since the machine's speed drifts."""
    before, ours = bare_seconds(bare), statistics.median(act() for _ in range(count))
    return ours, (before + bare_seconds(bare)) / 2
