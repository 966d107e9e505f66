"""A landscape's two maps side by side, each with the sentence that says how to read it."""

from collections.abc import Callable, Sequence

import plotly.graph_objects as go
import streamlit as st

from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.figures.common.layers import MAX_POINTS_DRAWN
from ppu_core.figures.common.maps import MAX_BOUNDARIES, Point
from ppu_core.measures.trust import STATES
from ppu_core.ui.charts import show
from ppu_core.ui.score_notes import score_note
from ppu_core.ui.text import reading_note


def map_pair(
    pipeline: Pipeline,
    maps: Sequence[go.Figure],
    boundaries: bool = False,
    on_click: Callable[[Point], object] | None = None,
    trust: bool = False,
) -> None:
    left, right = (column.container(gap=None) for column in st.columns(2))
    with left:
        show(maps[0], "probability", on_click)
        reading_note(_probability_note(pipeline, boundaries))
    with right:
        show(maps[1], "uncertainty", on_click)
        if trust:
            for state in STATES[1:]:
                st.caption(f"**{state.name.title()}**: {state.reason}. What helps: {state.remedy}")
        else:
            score_note(pipeline)


def _probability_note(pipeline: Pipeline, boundaries: bool) -> str:
    n_members, n_rows = pipeline.settings["n_members"], len(pipeline.data.y)
    sentences = [f"The mean of {n_members} members: the paler, the less sure."]
    if pipeline.sampling == "fresh":
        sentences.append("Each has its own sample; the points drawn are the first member's.")
    if n_rows > MAX_POINTS_DRAWN:
        sentences.append(f"{MAX_POINTS_DRAWN:,} of {n_rows:,} points are drawn.")
    if boundaries:
        some = f"the first {MAX_BOUNDARIES} " if n_members > MAX_BOUNDARIES else ""
        sentences.append(f"Thin lines are {some}members' own boundaries.")
    return " ".join(sentences)
