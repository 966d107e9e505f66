"""A landscape's two maps side by side, each with the sentence that says how to read it."""

from collections.abc import Callable, Sequence

import plotly.graph_objects as go
import streamlit as st

from ppu_core.experiments.learner import Learner
from ppu_core.figures.layers import MOST_POINTS_DRAWN
from ppu_core.figures.maps import MOST_BOUNDARIES, Point
from ppu_core.measures.trust import STATES
from ppu_core.ui.charts import show
from ppu_core.ui.score_notes import score_note
from ppu_core.ui.text import reading_note


def map_pair(
    learner: Learner,
    maps: Sequence[go.Figure],
    boundaries: bool = False,
    on_click: Callable[[Point], object] | None = None,
    trust: bool = False,
) -> None:
    left, right = (column.container(gap=None) for column in st.columns(2))
    with left:
        show(maps[0], "probability", on_click)
        reading_note(_probability_note(learner, boundaries))
    with right:
        show(maps[1], "uncertainty", on_click)
        if trust:
            for state in STATES[1:]:
                st.caption(f"**{state.name.title()}**: {state.reason}. What helps: {state.remedy}")
        else:
            score_note(learner)


def _probability_note(learner: Learner, boundaries: bool) -> str:
    n_members, n_rows = learner.settings["n_members"], len(learner.data.y)
    sentences = [f"The mean of {n_members} members: the paler, the less sure."]
    if learner.sampling == "fresh":
        sentences.append("Each has its own sample; the points drawn are the first member's.")
    if n_rows > MOST_POINTS_DRAWN:
        sentences.append(f"{MOST_POINTS_DRAWN:,} of {n_rows:,} points are drawn.")
    if boundaries:
        some = f"the first {MOST_BOUNDARIES} " if n_members > MOST_BOUNDARIES else ""
        sentences.append(f"Thin lines are {some}members' own boundaries.")
    return " ".join(sentences)
