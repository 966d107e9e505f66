"""Showing figures, and hearing clicks on maps."""

from collections.abc import Callable
from functools import partial
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from ppu_core.figures.common.maps import Point


def show(
    figure: go.Figure,
    name: str,
    on_click: Callable[[Point], object] | None = None,
    on_panel: Callable[[int], object] | None = None,
) -> None:
    """Draw a figure. Its camera button saves it as `name`.png.

    `on_click` hears where a click fell, and `on_panel` in which panel, counted from 0.
    """
    config = {
        "displaylogo": False,
        "modeBarButtons": [["toImage"]],
        "toImageButtonOptions": {"filename": name, "scale": 2},
    }
    draw = partial(st.plotly_chart, figure, config=config, alt=f"Chart: {name}")
    if on_click is None:
        draw()
        return
    # Streamlit keeps the callback of every chart that a session has drawn, so it must hold nothing.
    panels = [_panel_of(trace) for trace in figure.data] if on_panel else []
    st.session_state[f"on_click:{name}"] = on_click, on_panel, panels
    draw(key=name, on_select=partial(_clicked, name), selection_mode="points")


def _panel_of(trace: Any) -> int:
    """Plotly calls the panels' axes x, x2, x3 and so on."""
    return int((trace.xaxis or "x")[1:] or 1) - 1


def _clicked(name: str) -> None:
    on_click, on_panel, panels = st.session_state[f"on_click:{name}"]
    for point in st.session_state[name].selection.points[-1:]:
        on_click((point["x"], point["y"]))
        # A click on a picture that has since been redrawn may name a trace that is gone.
        if on_panel and point["curve_number"] < len(panels):
            on_panel(panels[point["curve_number"]])
