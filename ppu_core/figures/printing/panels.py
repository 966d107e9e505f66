"""A scene or a chart, taken apart into panels that can be arranged on a page of any width."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import plotly.graph_objects as go

from ppu_core.experiments.engine.datasets import AXIS_NAMES
from ppu_core.figures.common.plotly_maps import cell_traces, legend_traces, named_ticks
from ppu_core.figures.common.scenes import Axis, Cell, Scale, Scene, colour_bars, legend
from ppu_core.figures.common.style import Trace
from ppu_core.figures.printing.text import unmarked

_MIN_MAP_WIDTH, _MIN_PLOT_WIDTH = 76, 108
_CHART_ASPECT = 1.4
_MIN_DOTTED_HEIGHT = 150  # On a smaller map, dots keep this map's size, or they would not print.
_KEPT_LAYOUT = ("barmode", "bargap", "bargroupgap")
_SCREEN_ONLY = {
    "nticks",
    "title",
    "domain",
    "anchor",
    "automargin",
    "scaleanchor",
    "showticklabels",
}


@dataclass(frozen=True)
class Keys:
    """Colour bars, and a trace with the name and look of each entry of the legend."""

    bars: Sequence[Scale] = ()
    legend: Sequence[Trace] = ()


@dataclass(frozen=True)
class Marks:
    """Plotly's annotations and shapes, whose `xref` and `yref` lack the names of their axes."""

    notes: Sequence[dict[str, Any]] = ()
    shapes: Sequence[dict[str, Any]] = ()


@dataclass(frozen=True)
class Side:
    """One axis. If it is `shared` with the other panels, only those at the edge are labelled."""

    title: str
    options: dict[str, Any]
    shared: bool = False

    @property
    def labels(self) -> list[str]:
        """Those that are known before Plotly has chosen any."""
        return [unmarked(text) for text in self.options.get("ticktext", ())]


@dataclass(frozen=True)
class Panel:
    """All text is plain. `traces` is given the panel's height in pixels."""

    heading: str
    subheading: str
    traces: Callable[[float], list[Trace]]
    x: Side
    y: Side
    keys: Keys = Keys()
    message: str = ""
    marks: Marks = Marks()


@dataclass(frozen=True)
class Parts:
    """Panels in rows of `columns`, where there is room for each to be `min_width` pixels wide."""

    panels: list[Panel]
    columns: int
    keys: Keys
    min_width: float
    aspect: float
    framed: bool
    layout: dict[str, Any] = field(default_factory=dict)


def parts_of(picture: Scene | go.Figure) -> Parts:
    return _scene_parts(picture) if isinstance(picture, Scene) else _chart_parts(picture)


def _scene_parts(scene: Scene) -> Parts:
    cells = _headed(scene)
    named = replace(scene, axis_names=scene.axis_names or AXIS_NAMES)
    axes = [named.axes_of(cell) for cell in cells]
    own_legends = scene.has_plots and any(legend([cell]) != legend(cells) for cell in cells)
    bars = [] if scene.has_axes else colour_bars(cells)
    # Two scales in one unit could not be told apart under the whole figure.
    own_bars = scene.has_axes or len({bar.title for bar in bars}) < len(bars)
    own_bars |= any(cell.footer_scale for cell in cells)

    def side(pair: tuple[Axis, Axis], at: int) -> Side:
        if scene.is_diagram:
            return Side("", {"range": pair[at].limits, "visible": False})
        options = {"range": pair[at].limits} | named_ticks(pair[at])
        is_shared = all(other[at] == pair[at] for other in axes)
        return Side(pair[at].title, options, is_shared and not (at == 0 and own_bars))

    def keys(cell: Cell) -> Keys:
        own = colour_bars([cell], with_footers=True) if own_bars else []
        return Keys(own, legend_traces([cell]) if own_legends else [])

    panels = [
        Panel(
            cell.heading,
            cell.subheading,
            partial(_map_traces, cell),
            side(pair, 0),
            side(pair, 1),
            keys(cell),
            cell.message,
        )
        for cell, pair in zip(cells, axes, strict=True)
    ]
    common = Keys([] if own_bars else bars, [] if own_legends else legend_traces(cells))
    min_width = _MIN_PLOT_WIDTH if scene.has_axes else _MIN_MAP_WIDTH
    aspect = cells[0].aspect if all(cell.axes for cell in cells) else 1
    return Parts(panels, scene.columns, common, min_width, aspect, framed=not scene.is_diagram)


def _headed(scene: Scene) -> list[Cell]:
    """Cells whose headings stand alone. On screen, one also serves the cells under it."""
    cells, names = list(scene.cells), scene.heading_names
    for at, cell in enumerate(cells):
        if len(values := cell.heading.splitlines()) == len(names):
            lines = (f"{name}: {value}" for name, value in zip(names, values, strict=True))
            cells[at] = replace(cell, heading="\n".join(lines))
    for at in range(scene.columns, len(cells)):
        cells[at] = replace(
            cells[at], heading=cells[at].heading or cells[at - scene.columns].heading
        )
    return cells


def _map_traces(cell: Cell, height: float) -> list[Trace]:
    return cell_traces(cell, max(height, _MIN_DOTTED_HEIGHT))


def _chart_parts(chart: go.Figure) -> Parts:
    """A panel for each pair of axes, with the heading that `Panels` or a title gave it."""
    layout, traces = chart.layout.to_plotly_json(), [one.to_plotly_json() for one in chart.data]
    suffixes = sorted({one.get("xaxis", "x")[1:] for one in traces} or {""}, key=_number)
    across, up = ([layout.get(f"{name}axis{end}", {}) for end in suffixes] for name in "xy")
    x_titles = {_title(one) for one in across} - {""}
    panels = []
    for end, x, y in zip(suffixes, across, up, strict=True):
        own = [one | {"showlegend": False} for one in traces if one.get("xaxis", "x")[1:] == end]
        notes = _marks(layout.get("annotations", ()), end)
        is_headed = notes and (notes[0]["yref"], notes[0].get("y")) == (" domain", 1)
        words = unmarked(notes.pop(0).get("text", "")) if is_headed else _title(layout)
        heading, _, rest = words.partition("\n")
        x_options = _options(x)
        if x.get("type") == "category":
            names = list(dict.fromkeys(name for one in own for name in one["x"]))
            x_options |= {"tickvals": names, "ticktext": names}
        shares_y = y.get("showticklabels") is False or "matches" in y
        panels.append(
            Panel(
                heading,
                rest,
                partial(_same_traces, own),
                # On screen, one title may serve a whole row.
                Side(_title(x) or (min(x_titles) if len(x_titles) == 1 else ""), x_options),
                Side(_title(y) or _title(up[0]) * shares_y, _options(y), shares_y),
                marks=Marks(notes, _marks(layout.get("shapes", ()), end)),
            )
        )
    columns = sum(y.get("domain") == up[0].get("domain") for y in up)
    listed = [one for one in traces if one.get("name") and one.get("showlegend", True)]
    entries = list({one["name"]: _legend_entry(one) for one in listed}.values())
    kept = {key: layout[key] for key in _KEPT_LAYOUT if key in layout}
    return Parts(panels, columns, Keys((), entries), _MIN_PLOT_WIDTH, _CHART_ASPECT, False, kept)


def _marks(marks: Sequence[dict[str, Any]], end: str) -> list[dict[str, Any]]:
    """Those of the panel whose axes' names have this `end`. The paper is the first panel's."""
    found = []
    for mark in marks:
        x, y = (mark.get(f"{name}ref", name).replace("paper", f"{name} domain") for name in "xy")
        if x.split()[0] == f"x{end}":
            found.append(mark | {"xref": " domain" * (" " in x), "yref": " domain" * (" " in y)})
    return found


def _same_traces(traces: list[Trace], height: float) -> list[Trace]:
    return traces


def _number(suffix: str) -> int:
    return int(suffix or 1)


def _title(owner: dict[str, Any]) -> str:
    return unmarked(owner.get("title", {}).get("text", ""))


def _options(axis: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in axis.items() if key not in _SCREEN_ONLY}


def _legend_entry(trace: Trace) -> Trace:
    look = {key: trace[key] for key in ("name", "mode", "line", "marker") if key in trace}
    if trace["type"] == "bar" or trace.get("fill"):
        colour = trace.get("fillcolor") or trace.get("marker", {}).get("color")
        edge = {"color": trace.get("line", {}).get("color", colour), "width": 1}
        marker = {"symbol": "square", "size": 12, "color": colour, "line": edge}
        look = {"name": trace["name"], "mode": "markers", "marker": marker}
    return look | {"type": "scatter"}
