"""Showing a Plotly chart. Maps are drawn by `live/`."""

import plotly.graph_objects as go
import streamlit as st


def show(figure: go.Figure, name: str) -> None:
    """Draw a figure. Its camera button saves it as `name`.png."""
    config = {
        "displaylogo": False,
        "modeBarButtons": [["toImage"]],
        "toImageButtonOptions": {"filename": name, "scale": 2},
    }
    st.plotly_chart(figure, config=config, alt=f"Chart: {name}")
