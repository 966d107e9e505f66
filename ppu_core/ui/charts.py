"""Showing figures, and hearing clicks on maps."""

from collections.abc import Callable
from functools import partial

import plotly.graph_objects as go
import streamlit as st

from ppu_core.figures.common.maps import Point


def show(figure: go.Figure, name: str, on_click: Callable[[Point], object] | None = None) -> None:
    """Draw a figure. Its camera button saves it as `name`.png."""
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
    st.session_state[f"on_click:{name}"] = on_click
    draw(key=name, on_select=partial(_clicked, name), selection_mode="points")


def _clicked(name: str) -> None:
    for point in st.session_state[name].selection.points[-1:]:
        st.session_state[f"on_click:{name}"]((point["x"], point["y"]))
