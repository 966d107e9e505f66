"""A white sheet of a fixed width, which is filled from the top and measured in pixels."""

import math
from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from ppu_core.figures.common.plotly_maps import TO_SCALE, colour_bar
from ppu_core.figures.common.scenes import Scale
from ppu_core.figures.common.style import INK, PAPER, Trace
from ppu_core.figures.printing.panels import Keys, Marks
from ppu_core.figures.printing.text import (
    FAMILY,
    LEADING,
    SMALL,
    marked_up,
    shortened,
    text_width,
    unmarked,
    wrap,
)

_THINNING = 0.6  # Of lines and markers that were sized for a screen.
_MIN_BAR_WIDTH, _MAX_BAR_WIDTH, _BAR_GAP, _BAR_THICKNESS, _BAR_HEIGHT = 60, 200, 20, 6, 22
_PIXELS_PER_BAR_TICK = 42
_LEGEND_ROW, _SYMBOL, _SYMBOL_GAP, _ENTRY_GAP, _MIN_LEGEND_WIDTH = 13, 14, 4, 8, 110
_RULE = {"linecolor": INK, "linewidth": 0.7, "tickcolor": INK, "tickwidth": 0.7, "ticklen": 2.5}
_AXIS = _RULE | {"showline": True, "ticks": "outside", "showgrid": False, "zeroline": False}
_AXIS |= {"gridcolor": "#E6E6E6", "gridwidth": 0.5, "tickfont": {"size": SMALL}}


class Sheet:
    """Plotly wants places as shares of a height, which is known only when `figure` is called."""

    def __init__(self, width: int) -> None:
        self.width = width
        self._traces: list[Trace] = []
        self._axes: list[tuple[dict[str, Any], dict[str, Any]]] = []
        self._notes: list[dict[str, Any]] = []
        self._shapes: list[dict[str, Any]] = []
        self._bars: list[dict[str, Any]] = []

    def write(
        self, lines: Sequence[str], x: float, top: float, size: float = SMALL, **look: Any
    ) -> float:
        """Place plain lines, and give the height that they take."""
        if lines:
            note = {"text": marked_up(*lines), "xanchor": "left", "align": "left"}
            note |= {"xref": "paper", "yref": "paper", "yanchor": "top"}
            place = {"x": 0, "y": 1, "xshift": x, "yshift": -top, "borderpad": 0, "borderwidth": 0}
            font = {"size": size} | look.pop("font", {})
            self._notes.append(note | place | {"showarrow": False, "font": font} | look)
        return len(lines) * LEADING * size

    def plot(
        self,
        traces: Sequence[Trace],
        xaxis: dict[str, Any],
        yaxis: dict[str, Any],
        box: tuple[float, float, float, float],
        framed: bool = False,
    ) -> None:
        """`box` is the left, top, width and height of the area between the axes."""
        left, top, width, height = box
        end = len(self._axes) + 1 if self._axes else ""
        x, y = f"x{end}", f"y{end}"
        across = {"domain": [left / self.width, (left + width) / self.width], "anchor": y}
        up = {"domain": [top + height, top], "anchor": x}
        look = _AXIS | {"mirror": framed}
        self._axes.append((look | xaxis | across, look | yaxis | up))
        if framed:
            area = {
                "xref": f"{x} domain",
                "yref": f"{y} domain",
                "x0": 0,
                "x1": 1,
                "y0": 0,
                "y1": 1,
            }
            self._shapes.append(
                area | {"fillcolor": PAPER, "line": {"width": 0}, "layer": "below", "type": "rect"}
            )
        self._traces += [_thinned(trace) | {"xaxis": x, "yaxis": y} for trace in traces]

    def mark(self, marks: Marks) -> None:
        """Add them to the last plot."""
        end = len(self._axes) if len(self._axes) > 1 else ""

        def placed(mark: dict[str, Any]) -> dict[str, Any]:
            return mark | {f"{name}ref": f"{name}{end}{mark[f'{name}ref']}" for name in "xy"}

        self._shapes += map(placed, marks.shapes)
        self._notes += [
            placed(note) | {"font": note.get("font", {}) | {"size": SMALL}} for note in marks.notes
        ]

    def keys(self, keys: Keys, left: float, top: float, width: float) -> float:
        """Place colour bars and then the legend, and give the height that they take."""
        per_row = max(1, int((width + _BAR_GAP) // (_MIN_BAR_WIDTH + _BAR_GAP)))
        bottom = top
        for start in range(0, len(keys.bars), per_row):
            bottom += self._bar_row(keys.bars[start : start + per_row], left, bottom, width)
        return bottom - top + self._legend(keys.legend, left, bottom, width)

    def _legend(self, entries: Sequence[Trace], left: float, top: float, width: float) -> float:
        """Plotly's own legend is too loose for a column, and does not say how high it is."""
        if not entries:
            return 0
        room = max(width, _MIN_LEGEND_WIDTH) - _SYMBOL - _SYMBOL_GAP
        names = [shortened(unmarked(entry["name"]), room) for entry in entries]
        places = _legend_places([_SYMBOL + _SYMBOL_GAP + text_width(one) for one in names], width)
        symbols = []
        for entry, name, (start, row) in zip(entries, names, places, strict=True):
            line = [start, start + _SYMBOL] if "lines" in entry.get("mode", "lines") else []
            dot = [start + _SYMBOL - _SYMBOL_GAP] if "markers" in entry.get("mode", "") else []
            for mode, xs in (("lines", line), ("markers", dot)):
                drawn = {"mode": mode, "x": xs, "y": [row + 0.5] * len(xs), "cliponaxis": False}
                symbols += [entry | drawn | {"hoverinfo": "skip"}] * bool(xs)
            place = left + start + _SYMBOL + _SYMBOL_GAP, top + row * _LEGEND_ROW + 1
            self.write([name], *place, name="legend")
        rows = places[-1][1] + 1
        hidden = {"visible": False, "fixedrange": True}
        axes = hidden | {"range": [0, width]}, hidden | {"range": [rows, 0]}
        self.plot(symbols, *axes, (left, top, width, rows * _LEGEND_ROW))
        return rows * _LEGEND_ROW + 3

    def _bar_row(self, scales: Sequence[Scale], left: float, top: float, width: float) -> float:
        pitch = min((width + _BAR_GAP) / len(scales), _MAX_BAR_WIDTH + _BAR_GAP)
        length, heights = pitch - _BAR_GAP - SMALL, []
        for at, scale in enumerate(scales):
            middle = left + width / 2 + (at - (len(scales) - 1) / 2) * pitch
            trace = colour_bar(scale)
            bar = trace["marker"]["colorbar"]
            bar |= {"orientation": "h", "x": middle / self.width, "xanchor": "center"}
            bar |= {"y": top + 3, "yanchor": "top", "xpad": 0, "ypad": 0}
            bar |= {"lenmode": "pixels", "len": length, "thickness": _BAR_THICKNESS}
            bar |= {"outlinewidth": 0.5, "ticks": "outside", "ticklen": 2, "tickwidth": 0.5}
            bar |= {"tickfont": {"size": SMALL}, "tickangle": 0, "exponentformat": "power"}
            bar["nticks"] = 2 + int(length // _PIXELS_PER_BAR_TICK)
            self._traces.append(trace)
            self._bars.append(bar)
            lines = wrap(scale.title, pitch - SMALL)
            below = top + _BAR_HEIGHT + 3
            heights.append(self.write(lines, middle, below, xanchor="center", align="center"))
        return _BAR_HEIGHT + max(heights) + 5

    def figure(self, height: int, **more: Any) -> go.Figure:
        layout = {
            "width": self.width,
            "height": height,
            "template": "none",
            "margin": {"l": 0, "r": 0, "t": 0, "b": 0, "autoexpand": False},
            "font": {"family": FAMILY, "size": SMALL, "color": INK},
            "paper_bgcolor": "white",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "shapes": self._shapes,
            "annotations": self._notes,
            "showlegend": False,
        }
        for at, (xaxis, yaxis) in enumerate(self._axes):
            end = at + 1 if at else ""
            layout[f"xaxis{end}"] = xaxis
            layout[f"yaxis{end}"] = yaxis | {"domain": [1 - y / height for y in yaxis["domain"]]}
        for bar in self._bars:
            bar["y"] = 1 - bar["y"] / height
        return go.Figure({"data": self._traces, "layout": layout | more})


def _legend_places(widths: Sequence[float], width: float) -> list[tuple[float, int]]:
    """Each entry's left edge and row: centred, in columns, on as few rows as will fit."""
    for rows in range(1, len(widths) + 1):
        count = math.ceil(len(widths) / rows)
        columns = [max(widths[at::count]) + _ENTRY_GAP for at in range(count)]
        if (spare := width + _ENTRY_GAP - sum(columns)) >= 0:
            break
    return [
        (max(spare, 0) / 2 + sum(columns[: at % count]), at // count) for at in range(len(widths))
    ]


def _thinned(trace: Trace) -> Trace:
    """With lines, markers and text for paper. The dots of a map were sized for it already."""

    def thin(part: dict[str, Any], *keys: str) -> dict[str, Any]:
        return part | {key: _THINNING * part[key] for key in keys if key in part}

    found = dict(trace)
    if trace.get("type") == "scatter":
        found["line"] = thin({"width": 2} | trace.get("line", {}), "width")
        if (dash := found["line"].get("dash")) in ("dot", "dash"):
            found["line"]["dash"] = "1px,1.8px" if dash == "dot" else "4px,2.5px"
        marker = {"size": 6} | trace.get("marker", {})
        edge = {"line": thin(marker["line"], "width")} if "line" in marker else {}
        found["marker"] = marker if trace.get("meta") == TO_SCALE else thin(marker, "size") | edge
    for name in {"error_x", "error_y"} & trace.keys():
        found[name] = thin(trace[name], "thickness", "width")
    if "textfont" in trace:
        found["textfont"] = trace["textfont"] | {"size": SMALL, "shadow": "none"}
        found |= {"cliponaxis": False} if trace.get("type") == "scatter" else {}
    return found
