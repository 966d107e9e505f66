"""Hide a group of passengers from training, and see whether a method notices."""

from typing import Any

import pandas as pd
import streamlit as st

from ppu_core.data.titanic import TICKET_CLASSES, load_titanic
from ppu_core.experiments.studies.titanic import (
    ADD_BACK,
    MASK,
    MASK_VALUES,
    Masking,
    mask_passengers,
    split_passengers,
)
from ppu_core.figures.titanic import masking_histograms
from ppu_core.measures.trust import UNUSUAL_PERCENTILE
from ppu_core.ui.charts import show
from ppu_core.ui.link import Link
from ppu_core.ui.running import SHARED_CACHE, as_they_finish, progress_bar
from ppu_core.ui.score_notes import score_note
from ppu_core.ui.sidebar import Sidebar

DEFAULTS: dict[str, Any] = {}


def draw(link: Link) -> None:
    sidebar = Sidebar(link)
    with sidebar.front:
        mask = link.control(MASK)
        value = link.control(MASK_VALUES[mask]) if mask in MASK_VALUES else None
        add_back = link.control(ADD_BACK)
    sidebar.model(len(TICKET_CLASSES), fresh=False)
    sidebar.control("percentile")
    link.publish()

    settings, titanic = link.settings, load_titanic()
    split = split_passengers(mask, value, settings["seed"])
    link.heading(
        "Titanic", f"does the method notice {len(split.masked)} passengers hidden from training?"
    )
    count = len(split.possible(add_back))
    with progress_bar() as progress:
        results = as_they_finish(
            mask_passengers(settings, split, add_back, SHARED_CACHE, progress),
            lambda done: show(masking_histograms(done, count), "titanic"),
        )
    score_note(
        results[0].pipeline,
        "The models predict ticket class. Masked passengers were hidden from training, "
        "and lie to the right if the method notices them.",
    )
    st.table(
        pd.DataFrame({f"{r.added_back} added back": _figures(r) for r in results}),
        border="horizontal",
    )
    st.caption(
        "An AUROC of 0.5 is chance and 1 is perfect. Training rows flatter a model, so the "
        "held-out rows are the fair test."
        + " Counts that would leave nobody masked have no panel."
        * (len(add_back) > len(results))
    )
    st.markdown(f"**The most uncertain passengers**, with {results[0].added_back} added back")
    score = st.column_config.NumberColumn(settings.method.label, format="%.3f")
    st.dataframe(results[0].table().head(50), hide_index=True, column_config={"score": score})
    st.caption(
        "The models predict the ticket class from survival, sex, age, family aboard and port. Of "
        f"{titanic.n_listed:,} passengers, {len(titanic.y):,} have both an age and a port; the "
        "rest are left out. Data: Vanderbilt Biostatistics, through OpenML (40945)."
    )


def _figures(result: Masking) -> dict[str, str]:
    figures = {
        "AUROC, masked against training rows": f"{result.auroc_against('training'):.2f}",
        "AUROC, masked against held-out rows": f"{result.auroc_against('held out'):.2f}",
        "Still masked": str(len(result.split.masked)),
    }
    if result.pipeline.settings["percentile"]:
        flagged = result.scores[result.split.masked] > UNUSUAL_PERCENTILE
        figures["Of those, above the 95th percentile"] = f"{flagged.mean():.0%}"
    return figures


if __name__ == "__main__":
    draw(Link("titanic", DEFAULTS))
