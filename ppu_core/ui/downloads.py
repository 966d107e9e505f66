"""Download buttons."""

from collections.abc import Callable, Sequence
from pathlib import PurePath
from uuid import uuid4

import plotly.graph_objects as go
import streamlit as st

_TYPES = {
    ".csv": "text/csv",
    ".html": "text/html",
    ".json": "application/json",
    ".py": "text/x-python",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def download(label: str, make: Callable[[], str | bytes], name: str) -> None:
    """The file is made when the button is pressed."""
    # Streamlit keeps all visitors' files in one store, under their type, their name and only a
    # sample of their bytes. Without the token, one visitor could be handed another's file.
    kind = f"{_TYPES[PurePath(name).suffix]}; token={uuid4().hex}"
    st.download_button(label, make, name, kind, key=f"download:{label}", on_click="ignore")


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

    download("Picture (HTML)", page, f"{name}.html")
    st.caption("For a PNG, use the camera at a chart's top right.")
