"""Download buttons."""

import html
from collections.abc import Callable, Sequence
from pathlib import PurePath
from urllib.parse import urlencode
from uuid import uuid4

import plotly.graph_objects as go
import streamlit as st

from ppu_core.figures.common.plotly_maps import scene_figures
from ppu_core.figures.common.scenes import Scene
from ppu_core.ui.live.views import view_of
from ppu_core.ui.saving.sources import current_source

_TYPES = {
    ".csv": "text/csv",
    ".html": "text/html",
    ".json": "application/json",
    ".ppu": "application/octet-stream",
    ".py": "text/x-python",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def download(label: str, make: Callable[[], str | bytes], name: str) -> None:
    """The file is made when the button is pressed."""
    # Streamlit keeps all visitors' files in one store, under their type, their name and only a
    # sample of their bytes. Without the token, one visitor could be handed another's file.
    kind = f"{_TYPES[PurePath(name).suffix]}; token={uuid4().hex}"
    st.download_button(label, make, name, kind, key=f"download:{label}", on_click="ignore")


def picture_download(pictures: Sequence[Scene | go.Figure], name: str, heading: str) -> None:
    """One page that needs no server, with the link that opens the same settings."""
    link = html.escape(f"{st.context.url}?{urlencode(st.query_params.to_dict())}")

    def cell(figure: go.Figure, with_plotly: bool) -> str:
        chart = go.Figure(figure).update_layout(template="plotly_white")
        # Maps and plots have a width of their own, at which they stand under their titles.
        width = f"{chart.layout.width}px" if chart.layout.width else "100%"
        drawn = chart.to_html(full_html=False, include_plotlyjs=with_plotly)
        return f'<div style="flex: 0 0 {width}">{drawn}</div>'

    def page() -> str:
        figures = [
            figure
            for picture in pictures
            for figure in (scene_figures(picture) if isinstance(picture, Scene) else [picture])
        ]
        cells = "".join(cell(figure, not index) for index, figure in enumerate(figures))
        title = html.escape(heading)
        return (
            f'<!doctype html><meta charset="utf-8"><title>{title}</title>'
            '<body style="font-family: sans-serif; max-width: 1280px; margin: 1em auto">'
            f'<h2>{title}</h2><div style="display: flex; flex-wrap: wrap">{cells}</div>'
            f'<p style="overflow-wrap: anywhere; font-size: small">'
            f'Settings: <a href="{link}">{link}</a></p></body>'
        )

    download("Picture (HTML)", page, f"{name}.html")
    st.caption("For an SVG or a PNG, point at a picture and press **Save** at its lower right.")


def code_download(recipe: Callable[[], str], name: str, maps: str) -> None:
    """A script that computes the page's numbers, and then redraws the maps that are so named."""
    shown = view_of(current_source().owner, maps).offer

    def script() -> str:
        return recipe() + (f"\n{shown.redrawing()}" if shown and shown.source.link else "")

    download("Code (Python)", script, name)
