"""Hide a group of passengers from training, and see whether a method notices."""

import pandas as pd
import streamlit as st

from ppu_core.data.titanic import TICKET_CLASSES, load_titanic
from ppu_core.experiments.masking import (
    ADD_BACK,
    MASK,
    MASK_VALUES,
    mask_passengers,
    split_passengers,
)
from ppu_core.figures.histograms import masking_histograms
from ppu_core.ui.charts import show
from ppu_core.ui.link import Link
from ppu_core.ui.running import SHARED_CACHE, progress_bar
from ppu_core.ui.sidebar import Sidebar
from ppu_core.ui.text import heading, method_note

link = Link("titanic")
sidebar = Sidebar(link)
with sidebar.front:
    mask = link.control(MASK)
    value = link.control(MASK_VALUES[mask]) if mask in MASK_VALUES else None
    add_back = link.control(ADD_BACK)
sidebar.model(len(TICKET_CLASSES), fresh=False)
link.publish()

settings, titanic = link.settings, load_titanic()
split = split_passengers(mask, value, settings["seed"])
heading("Titanic", f"Does the method notice {len(split.masked)} passengers hidden from training?")
with progress_bar() as progress:
    results = mask_passengers(settings, split, add_back, SHARED_CACHE, progress)
    passengers = results[0].table()

show(masking_histograms(results), "titanic")
method_note(settings.method, "If it notices the masked passengers, they lie to the right.")
aurocs = {
    f"{result.added_back} added back": {
        "AUROC, masked against training rows": f"{result.auroc_against('training'):.2f}",
        "AUROC, masked against held-out rows": f"{result.auroc_against('held out'):.2f}",
        "Still masked": str(len(result.split.masked)),
    }
    for result in results
}
st.table(pd.DataFrame(aurocs), border="horizontal")
skipped = len(add_back) > len(results)
st.caption(
    "0.5 is chance and 1 is perfect. Training rows flatter a model, so the held-out rows are the "
    "fair test." + " Counts that would leave nobody masked have no panel." * skipped
)

st.markdown(f"**The most uncertain passengers**, with {results[0].added_back} added back")
score = st.column_config.NumberColumn(settings.method.label, format="%.3f")
st.dataframe(passengers.head(50), hide_index=True, column_config={"score": score})
st.caption(
    "The models predict the ticket class from survival, sex, age, family aboard and port. "
    f"Of {titanic.n_listed:,} passengers, {len(titanic.y):,} have both an age and a port; the rest "
    "are left out. Data: Vanderbilt Biostatistics, through OpenML (40945)."
)
