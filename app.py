"""The app's navigation. Start it with `ppu` or `streamlit run app.py`."""

import streamlit as st

from ppu_core.ui.frame import run_page, warm_up


def main() -> None:
    pages = {
        "Explore": [
            st.Page("pages/explore.py", title="Explorer", default=True),
        ],
        "Real data": [
            st.Page("pages/titanic.py", title="Titanic"),
            st.Page("pages/score.py", title="Score a table"),
        ],
    }
    run_page(st.navigation(pages, position="top"))


# As a plain script, a deep link into a fresh server would run its page without this file.
app = st.App(main, lifespan=warm_up)
