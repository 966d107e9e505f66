"""Showing a Plotly chart. Maps are drawn by `live/`."""

import html

import plotly.graph_objects as go
import streamlit as st

from ppu_core.ui.live.views import view_of
from ppu_core.ui.saving.offers import offer
from ppu_core.ui.saving.sources import current_source

# The address that was first loaded is the one from which Streamlit finds its own files.
_LOADER = """<script>
import(new URL("ppu/live/saving.js", performance.getEntriesByType("navigation")[0].name))
  .then((saving) => saving.addChartMenus());
</script>"""


def show(figure: go.Figure, name: str) -> None:
    """Draw a figure with its Save menu. No other chart on the page may have this `name`."""
    config = {
        "displaylogo": False,
        "modeBarButtons": [["toImage"]],
        "toImageButtonOptions": {"filename": name, "scale": 2},
    }
    view = view_of(current_source().owner, f"chart:{name}")
    offer(view, name, [figure])
    about = f'data-token="{view.token}" data-name="{html.escape(name)}"'
    with st.container(gap=None):
        st.plotly_chart(figure, config=config, alt=f"Chart: {name}")
        st.html(
            f'<div class="ppu-chart-tools" {about}></div>{_LOADER}', unsafe_allow_javascript=True
        )
