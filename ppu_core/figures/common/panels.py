"""Rows and columns of panels in one figure."""

import math
from typing import Any

import plotly.graph_objects as go

from ppu_core.figures.common.style import Trace, figure

_MAX_WIDE_COLUMNS = 5  # With more columns, headings are set smaller.


class Panels:
    """Collects each panel's traces and axes. Far quicker than Plotly's `make_subplots`."""

    def __init__(self, count: int, columns: int, gaps: tuple[float, float] = (0.03, 0.1)) -> None:
        self._columns, self._rows = min(columns, count), math.ceil(count / columns)
        self._gaps = gaps
        self._count = 0
        self.traces: list[Trace] = []
        self.layout: dict[str, Any] = {"annotations": []}

    def domains(self, index: int) -> tuple[list[float], list[float]]:
        row, column = divmod(index, self._columns)

        def span(place: int, count: int, gap: float) -> list[float]:
            size = (1 - gap * (count - 1)) / count
            return [place * (size + gap), min(1, place * (size + gap) + size)]

        across, down = self._gaps
        return span(column, self._columns, across), span(self._rows - 1 - row, self._rows, down)

    def add(
        self,
        heading: str,
        traces: list[Trace],
        xaxis: dict[str, Any],
        yaxis: dict[str, Any],
        footer: str = "",
    ) -> None:
        across, down = self.domains(self._count)
        self._count += 1
        suffix = str(self._count) if self._count > 1 else ""
        x, y = f"x{suffix}", f"y{suffix}"
        if "scaleanchor" in yaxis:
            yaxis = yaxis | {"scaleanchor": x}
        self.layout[f"xaxis{suffix}"] = xaxis | {"domain": across, "anchor": y}
        self.layout[f"yaxis{suffix}"] = yaxis | {"domain": down, "anchor": x}
        for trace in traces:
            beside = (
                {"colorbar": {"x": across[1]} | trace["colorbar"]} if "colorbar" in trace else {}
            )
            self.traces.append(trace | {"xaxis": x, "yaxis": y} | beside)
        place = {"xref": f"{x} domain", "yref": f"{y} domain", "x": 0.5, "y": 1}
        self.layout["annotations"].append(
            place
            | {
                "text": heading,
                "yanchor": "bottom",
                "showarrow": False,
                "font": {"size": 14 if self._columns <= _MAX_WIDE_COLUMNS else 12},
            }
        )
        if footer:
            under = {"text": footer, "y": 0, "yanchor": "top", "yshift": -7, "showarrow": False}
            self.layout["annotations"].append(place | under | {"font": {"size": 12}})

    def figure(self, height: int, **layout: Any) -> go.Figure:
        return figure(self.traces, height, **(self.layout | layout))
