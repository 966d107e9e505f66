"""The card that explains one point of a map."""

import streamlit as st

from ppu_core.experiments.engine.landscapes import Landscape
from ppu_core.experiments.studies.explore.inspection import Inspection
from ppu_core.figures.common.members import member_strips
from ppu_core.ui.charts import show
from ppu_core.ui.text import plain

_MAX_CLASSES_ALWAYS_LISTED = 3  # With more, those that got no vote are left out.


def inspector(seen: Inspection, shown: Landscape) -> None:
    names, label = seen.class_names, seen.predicted
    strips, words = st.container(border=True).columns([2, 3])
    with strips:
        show(member_strips(seen.members, names, seen.truth, height=125), "members")
    truly = "" if seen.truth is None else f", true probability **{seen.truth[label]:.2f}**"
    votes = ", ".join(
        f"**{count:.4g}** for {plain(name)}"
        for count, name in zip(seen.votes, names, strict=True)
        if count or len(names) <= _MAX_CLASSES_ALWAYS_LISTED
    )
    words.markdown(
        f"{plain(seen.meaning())}\n\n"
        f"At ({seen.point[0]:.3g}, {seen.point[1]:.3g}): {plain(names[label])} with mean "
        f"probability **{seen.proba[label]:.2f}**{truly}. Votes: {votes}. "
        f"{shown.method_title} **{seen.score:.3g}**, above {seen.share_below:.0%} of the map."
    )
