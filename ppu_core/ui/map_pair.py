"""A landscape's two maps side by side, each with the sentence that says how to read it."""

from collections.abc import Callable, Sequence

import plotly.graph_objects as go
import streamlit as st

from ppu_core.experiments.learner import Learner
from ppu_core.figures.layers import MOST_POINTS_DRAWN
from ppu_core.figures.maps import MOST_BOUNDARIES, Point
from ppu_core.ui.charts import show
from ppu_core.ui.text import method_note, reading_note


def map_pair(
    learner: Learner,
    maps: Sequence[go.Figure],
    boundaries: bool = False,
    on_click: Callable[[Point], object] | None = None,
) -> None:
    left, right = (column.container(gap=None) for column in st.columns(2))
    with left:
        show(maps[0], "probability", on_click)
        reading_note(_probability_note(learner, boundaries))
    with right:
        show(maps[1], "uncertainty", on_click)
        method_note(learner.settings.method, _caveat(learner))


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


def _caveat(learner: Learner) -> str:
    settings = learner.settings
    if "network" in settings.method.needs:
        return "It examines one network, trained on the sample."
    if learner.sampling == "seed" and not settings.classifier.seeded:
        return "**Seeds barely change this classifier, so its members are all but identical.**"
    return ""
