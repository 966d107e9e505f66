"""Hide a group of passengers from training, and see whether a method notices."""

from functools import partial

import pandas as pd
import streamlit as st

from ppu_core.base.declarations import Flag
from ppu_core.base.wording import counted
from ppu_core.data.titanic import TICKET_CLASSES, load_titanic
from ppu_core.experiments.studies.masking import MASK_VALUES
from ppu_core.experiments.studies.titanic import (
    ADD_BACK,
    MASK,
    Masking,
    Maskings,
    TitanicRequest,
    run_maskings,
)
from ppu_core.figures.titanic import masking_histograms
from ppu_core.measures.trust import UNUSUAL_PERCENTILE
from ppu_core.ui.charts import show
from ppu_core.ui.controls.base import Controls
from ppu_core.ui.controls.sidebar import Sidebar
from ppu_core.ui.pages.page import Page
from ppu_core.ui.running import SHARED_CACHE, as_they_finish, progress_bar
from ppu_core.ui.score_notes import score_note
from ppu_core.ui.text import heading

_MAX_PASSENGERS_LISTED = 50


def read_request(controls: Controls) -> TitanicRequest:
    sidebar = Sidebar(controls)
    with sidebar.front:
        mask = controls.control(MASK)
        value = controls.control(MASK_VALUES[mask]) if mask in MASK_VALUES else None
        add_back = controls.control(ADD_BACK)
        # The opening pair makes one comparison. A link that chooses its panels shows every group.
        with_training = controls.control(
            Flag("with_training", "Show the training rows", add_back != ADD_BACK.default)
        )
    sidebar.model(len(TICKET_CLASSES), fresh=False)
    sidebar.control("percentile")
    controls.publish()
    return TitanicRequest(controls.settings, mask, value, add_back, with_training)


def draw_histograms(result: Maskings) -> None:
    request = result.request
    figure = masking_histograms(
        result.panels, len(request.counts), with_training=request.with_training
    )
    show(figure, "titanic")


def finding(result: Maskings) -> str:
    """How well the first panel's scores find the masked rows, and what has changed by the last."""
    first, last = result.panels[0], result.panels[-1]
    before, after = (round(panel.held_out_auroc, 2) for panel in (first, last))
    sentences = [
        f"With {first.added_back or 'none'} added back, the AUROC of "
        f"{counted(len(first.split.masked), 'masked passenger')} against held-out ones is "
        f"**{before:.2f}**, where 0.5 is chance and 1 is perfect."
    ]
    if last is not first:
        change = "falls to" if after < before else "rises to" if after > before else "stays at"
        sentences.append(
            f"Once the models have seen {last.added_back} of the group, it {change} "
            f"**{after:.2f}** for the {len(last.split.masked)} still masked."
        )
    if too_many := [str(n) for n in result.request.add_back if n not in result.request.counts]:
        sentences.append(f"Adding back {' or '.join(too_many)} would leave nobody masked.")
    return " ".join(sentences)


def draw_numbers(result: Maskings) -> None:
    columns = {f"{panel.added_back} added back": _numbers(panel) for panel in result.panels}
    st.table(pd.DataFrame(columns), border="horizontal")
    st.caption("Training rows flatter a model, so the held-out rows are the fair test.")


def _numbers(panel: Masking) -> dict[str, str]:
    numbers = {
        "AUROC, masked against training rows": f"{panel.training_auroc:.2f}",
        "AUROC, masked against held-out rows": f"{panel.held_out_auroc:.2f}",
        "Still masked": str(len(panel.split.masked)),
    }
    if panel.pipeline.settings["percentile"]:
        flagged = panel.scores[panel.split.masked] > UNUSUAL_PERCENTILE
        numbers["Of those, above the 95th percentile"] = f"{flagged.mean():.0%}"
    return numbers


def draw_passengers(result: Maskings) -> None:
    first = result.panels[0]
    st.markdown(f"**The most uncertain passengers**, with {first.added_back} added back")
    score = st.column_config.NumberColumn(
        result.request.settings.score_title(len(TICKET_CLASSES)), format="%.3f"
    )
    listed = first.table().head(_MAX_PASSENGERS_LISTED)
    st.dataframe(listed, hide_index=True, column_config={"score": score})


def draw_source() -> None:
    titanic = load_titanic()
    st.caption(
        "The models predict the ticket class from survival, sex, age, family aboard and port. Of "
        f"{titanic.n_listed:,} passengers, {len(titanic.y):,} have both an age and a port; the "
        "rest are left out. Data: Vanderbilt Biostatistics, through OpenML (40945)."
    )


def _show(request: TitanicRequest) -> None:
    with progress_bar() as progress:
        result = as_they_finish(
            partial(run_maskings, request, SHARED_CACHE, progress), draw_histograms
        )
    st.markdown(finding(result))
    score_note(
        result.context,
        "Masked passengers were hidden from training, and lie to the right if the method "
        "notices them.",
    )
    with st.expander("All the numbers, and the most uncertain passengers"):
        draw_numbers(result)
        draw_passengers(result)
    draw_source()


def _picture(controls: Controls) -> None:
    _show(read_request(controls))


def _full(controls: Controls) -> None:
    request = read_request(controls)
    n_masked = len(request.split.masked)
    heading("Titanic", f"does the method notice {n_masked} passengers hidden from training?")
    _show(request)


PAGE = Page("titanic", _picture, _full)
