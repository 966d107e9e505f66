"""The sentences that say how to read the Explore page's two maps."""

import numpy as np
import streamlit as st

from ppu_core.base.arrays import Ints
from ppu_core.experiments.studies.explore.maps import ExploreMaps
from ppu_core.figures.common.layers import MAX_POINTS_DRAWN
from ppu_core.figures.common.maps import MAX_BOUNDARIES
from ppu_core.measures.trust import SAFE, STATES
from ppu_core.ui.score_notes import score_note
from ppu_core.ui.text import reading_note


def map_captions(maps: ExploreMaps) -> None:
    left, right = (column.container(gap=None) for column in st.columns(2))
    with left:
        reading_note(_probability_note(maps))
    with right:
        if maps.trust_states is None:
            score_note(maps.context)
        else:
            st.caption(_trust_note(maps.trust_states))


def _trust_note(states: Ints) -> str:
    """A line for each cause of doubt that the map shows."""
    shown = [STATES[state] for state in np.unique(states) if state != SAFE]
    return "  \n".join(
        f"**{state.name.title()}**: {state.reason}. What helps: {state.remedy}" for state in shown
    )


def _probability_note(maps: ExploreMaps) -> str:
    n_members, n_rows = len(maps.landscape.members), len(maps.landscape.data.y)
    sentences = [f"The mean of {n_members} members: the paler, the less sure."]
    if maps.context.sampling == "fresh":
        sentences.append(
            f"Each has its own {n_rows:,} points, so the mean rests on {n_members * n_rows:,}; "
            "the dots are the first member's."
        )
    if n_rows > MAX_POINTS_DRAWN:
        sentences.append(f"{MAX_POINTS_DRAWN:,} of {n_rows:,} points are drawn.")
    if maps.request.boundaries:
        some = f"the first {MAX_BOUNDARIES} " if n_members > MAX_BOUNDARIES else ""
        sentences.append(f"Thin lines are {some}members' boundaries.")
    return " ".join(sentences)
