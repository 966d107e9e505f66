"""The floor: a Streamlit page that does nothing but redraw two stored 100×100 heatmaps."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st


@st.cache_resource
def stored() -> np.ndarray:
    return np.random.default_rng(0).random((101, 2, 100, 100), np.float32)


st.set_page_config(layout="wide")
value = st.sidebar.slider("Class variance", 0, 100, 25)
for column, z in zip(st.columns(2), stored()[value], strict=True):
    column.plotly_chart(go.Figure(go.Heatmap(z=z, zsmooth="fast"), {"height": 465}))
