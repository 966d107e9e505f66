"""Arranging panels, their letters, their keys and a caption at a journal's column width."""

import math
from collections.abc import Sequence
from itertools import chain
from string import ascii_lowercase
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ppu_core.base.errors import InputError
from ppu_core.figures.common.scenes import Scene
from ppu_core.figures.common.style import GREY
from ppu_core.figures.printing.panels import Panel, Parts, Side, parts_of
from ppu_core.figures.printing.sheet import Sheet
from ppu_core.figures.printing.text import (
    LARGE,
    LEADING,
    SMALL,
    marked_up,
    shortened,
    text_width,
    wrap,
)

MILLIMETRES = {1: 89, 2: 183}
"""The width of one column and of two."""

PIXELS_PER_MILLIMETRE = 96 / 25.4

_EDGE, _GAP, _ROW_GAP = 11, 12, 7
_LINE = LEADING * SMALL
_TICKS, _MAX_LABEL_WIDTH, _MAX_SLANTED_WIDTH = 5, 165, 110
_MAX_HEIGHT, _MIN_LISTED_ROW, _MAX_LISTED_ROW = 280, 13, 34
_PIXELS_PER_TICK, _MIN_TICKS = 38, 5

Row = Sequence[Panel]


def print_figure(picture: Scene | go.Figure, columns: int = 1, caption: str = "") -> go.Figure:
    """Lay a scene or a chart out for a paper, on white and in type of 7 and 8 points.

    Parameters
    ----------
    picture : Scene or plotly.graph_objects.Figure
        A chart may have several panels, as `Panels` makes them.
    columns : {1, 2}, default=1
        The width: 89 mm or 183 mm. Panels that do not fit side by side wrap.
    caption : str, default=""
        Plain text to put under the figure.

    Returns
    -------
    plotly.graph_objects.Figure
        Its width and height are in pixels, at 96 to the inch.

    Examples
    --------
    >>> chart = go.Figure(go.Scatter(x=[0, 1], y=[0, 1]))
    >>> print_figure(chart, caption="A line.").layout.width
    336
    """
    if columns not in tuple(MILLIMETRES):
        raise InputError(f"columns must be 1 or 2, not {columns!r}.")
    parts, sheet = parts_of(picture), Sheet(round(MILLIMETRES[columns] * PIXELS_PER_MILLIMETRE))
    rows, lefts, width = _arrangement(parts, sheet.width)
    height = _height(parts, width)
    top, count = 4.0, 0
    for row, following in zip(rows, [*rows[1:], []], strict=True):
        letters = [_letter(count + at) * (len(parts.panels) > 1) for at in range(len(row))]
        top += _headings(sheet, row, letters, lefts, top, width)
        feet = [
            _panel(
                sheet,
                panel,
                (left, top, width, height),
                (at == 0, at >= len(following)),
                parts.framed,
            )
            for at, (panel, left) in enumerate(zip(row, lefts, strict=False))
        ]
        top += height + max(feet)
        top += _ROW_GAP + max(
            sheet.keys(panel.keys, left, top, width)
            for panel, left in zip(row, lefts, strict=False)
        )
        count += len(row)
    top += sheet.keys(parts.keys, _EDGE, top - _ROW_GAP / 2, sheet.width - 2 * _EDGE)
    top += sheet.write(wrap(caption, sheet.width - 4), 2, top + 2, name="caption")
    return sheet.figure(math.ceil(top) + 5, **parts.layout)


def count_panels(picture: Scene | go.Figure) -> int:
    return len(parts_of(picture).panels)


def _letter(index: int) -> str:
    """After z come aa, ab and so on."""
    before, last = divmod(index, len(ascii_lowercase))
    return (_letter(before - 1) if before else "") + ascii_lowercase[last]


def _arrangement(parts: Parts, full_width: int) -> tuple[list[Row], list[float], float]:
    """The rows, each column's left edge and the panels' width, with as few wraps as will fit."""
    panels, given = parts.panels, min(parts.columns, len(parts.panels))
    for pieces in range(1, given + 1):
        count = math.ceil(given / pieces)
        whole_rows = [panels[at : at + given] for at in range(0, len(panels), given)]
        # A table's rows each start a new line, unless its cells merely run on.
        if len(panels) % given:
            whole_rows = [panels]
        rows: list[Row] = [
            row[at : at + count] for row in whole_rows for at in range(0, len(row), count)
        ]
        gutters = [
            max(_gutter(row[at], at == 0) for row in rows if at < len(row)) for at in range(count)
        ]
        width = (full_width - sum(gutters) - _GAP * (count - 1) - _EDGE) / count
        if width >= parts.min_width:
            break
    spare = 0.0
    if parts.framed and width > (widest := _MAX_HEIGHT * parts.aspect):
        spare, width = count * (width - widest) / 2, widest
    lefts = [spare + sum(gutters[: at + 1]) + at * (width + _GAP) for at in range(count)]
    return rows, lefts, width


def _height(parts: Parts, width: float) -> float:
    """A chart that lists things down its side is as high as they need."""
    height = min(width / parts.aspect, _MAX_HEIGHT)
    listed = 0 if parts.framed else max(len(panel.y.labels) for panel in parts.panels)
    return max(min(height, _MAX_LISTED_ROW * listed), _MIN_LISTED_ROW * listed) or height


def _number_width(panel: Panel) -> float:
    """The room for an upright axis's numbers, which Plotly has yet to choose."""
    values = (
        [panel.y.options["range"]]
        if "range" in panel.y.options
        else [one.get("y", ()) for one in panel.traces(0)]
    )
    numbers = pd.to_numeric(pd.Series([*chain(*values), 0], dtype=object), errors="coerce")
    reach = numbers.abs().max()
    if "%" in panel.y.options.get("tickformat", ""):
        return text_width("100%")
    if reach >= 5000 or 0 < reach < 0.01:  # These get a power of ten.
        return text_width("−1.5×1000")
    return text_width("−0.5" if 0.5 <= reach < 100 else "0.025")


def _gutter(panel: Panel, is_first: bool) -> float:
    """The room that an upright axis takes to the left of its panel."""
    y = panel.y
    if y.options.get("visible") is False:
        return 2
    if y.shared and not is_first:  # The level axes' last and first numbers may meet here.
        return max(2, text_width("−1.5") + _TICKS - _GAP)
    labels = (
        min(max(map(text_width, y.labels)), _MAX_LABEL_WIDTH) if y.labels else _number_width(panel)
    )
    return _TICKS + labels + 2 + (_LINE + 4) * bool(y.title)


def _headings(
    sheet: Sheet, row: Row, letters: Sequence[str], lefts: Sequence[float], top: float, width: float
) -> float:
    heights = []
    for panel, letter, left in zip(row, letters, lefts, strict=False):
        indent = text_width(letter, LARGE) + 6 if letter else 0
        bold = sheet.write(
            [letter] * bool(letter), left, top, LARGE, font={"weight": "bold"}, name="letter"
        )
        lines = wrap(panel.heading, width + _GAP / 2 - indent, LARGE)
        used = max(bold, sheet.write(lines, left + indent, top, LARGE))
        heights.append(
            used + sheet.write(wrap(panel.subheading, width + _GAP / 2), left, top + used)
        )
    return max(heights) + 3


def _panel(
    sheet: Sheet,
    panel: Panel,
    box: tuple[float, float, float, float],
    edges: tuple[bool, bool],
    framed: bool,
) -> float:
    """Gives the room under it. `edges` says if it is first in its row, and last in its column."""
    (left, top, width, height), (is_first, is_last) = box, edges
    xaxis, foot = _level_axis(panel.x, width, is_last or not panel.x.shared)
    yaxis = _axis(panel.y, height, is_first or not panel.y.shared)
    if panel.y.labels:
        yaxis["ticktext"] = [marked_up(shortened(one, _MAX_LABEL_WIDTH)) for one in panel.y.labels]
    sheet.plot(panel.traces(height), xaxis, yaxis, box, framed)
    sheet.mark(panel.marks)
    lines = wrap(panel.message, width - _EDGE)
    middle = left + width / 2, top + (height - _LINE * len(lines)) / 2
    sheet.write(lines, *middle, xanchor="center", align="center", font={"color": GREY})
    return foot


def _axis(side: Side, length: float, labelled: bool) -> dict[str, Any]:
    title = {"text": marked_up(side.title * labelled), "standoff": 3, "font": {"size": SMALL}}
    ticks = {
        "nticks": max(_MIN_TICKS, 2 + int(length // _PIXELS_PER_TICK)),
        "showticklabels": labelled,
    }
    exponents = "none" if side.options.get("type") == "log" else "power"  # Never Plotly's µ and k.
    return ticks | side.options | {"title": title, "exponentformat": exponents}


def _level_axis(x: Side, width: float, labelled: bool) -> tuple[dict[str, Any], float]:
    """The axis, and the room that it takes. Labels that would touch are slanted."""
    lines = wrap(x.title, width + _GAP) * labelled
    axis: dict[str, Any] = _axis(x, width, labelled) | {"tickangle": 0}
    axis["title"]["text"] = marked_up(*lines)
    if not labelled or x.options.get("visible") is False:
        return axis, 2
    labels = [[shortened(line, _MAX_SLANTED_WIDTH) for line in one.split("\n")] for one in x.labels]
    room = _LINE * max(map(len, labels), default=1)
    if labels:
        axis["ticktext"] = [marked_up(*label) for label in labels]
        longest = max(text_width(line) for label in labels for line in label)
        if longest + 2 > width / len(labels):
            axis["tickangle"], room = -45, (longest + room) * math.sin(math.pi / 4)
    return axis, _TICKS + room + (_LINE * len(lines) + 3) * bool(lines)
