"""Showing figures, and hearing clicks on maps."""

from collections.abc import Callable, Sequence
from functools import partial

import plotly.graph_objects as go
import streamlit as st

from ppu_core.figures.maps import Point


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

    def clicked() -> None:
        for point in st.session_state[name].selection.points[-1:]:
            on_click((point["x"], point["y"]))

    draw(key=name, on_select=clicked, selection_mode="points")


def picture_download(figures: Sequence[go.Figure], name: str) -> None:
    def page() -> str:
        charts = (
            go.Figure(figure)
            .update_layout(template="plotly_white")
            .to_html(full_html=False, include_plotlyjs=index == 0)
            for index, figure in enumerate(figures)
        )
        cells = "".join(f'<div style="flex: 1 1 480px">{chart}</div>' for chart in charts)
        head = f'<!doctype html><meta charset="utf-8"><title>{name}</title>'
        return f'{head}<body style="display: flex; flex-wrap: wrap">{cells}</body>'

    st.download_button("Picture (HTML)", page, f"{name}.html", "text/html", on_click="ignore")
    st.caption("For a PNG, use the camera at a chart's top right.")
