"""The app's navigation. Start it with `ppu` or `streamlit run app.py`."""

import streamlit as st

from ppu_core.ui.frame import lifespan, run_page
from ppu_core.ui.live.routes import ROUTES


def main() -> None:
    pages = {
        "Explore": [
            st.Page("pages/explore.py", title="Explorer", default=True),
            st.Page("pages/compare.py", title="Compare"),
            st.Page("pages/sensitivity.py", title="Sensitivity"),
        ],
        "Learn": [
            st.Page("pages/lessons.py", title="Lessons"),
            st.Page("pages/regression.py", title="Regression"),
            st.Page("pages/decomposition.py", title="Decomposition"),
            st.Page("pages/second_order.py", title="Second order", url_path="second-order"),
            st.Page("pages/calibration.py", title="Calibration"),
            st.Page(
                "pages/active_learning.py", title="Active learning", url_path="active-learning"
            ),
            st.Page("pages/tracin.py", title="TracIn"),
            st.Page("pages/evidential.py", title="Evidential networks"),
        ],
        "Real data": [
            st.Page("pages/titanic.py", title="Titanic"),
            st.Page("pages/score.py", title="Score a table"),
            st.Page("pages/scoreboard.py", title="Scoreboard"),
        ],
    }
    run_page(st.navigation(pages, position="top"))


# As a plain script, a deep link into a fresh server would run its page without this file.
app = st.App(main, routes=ROUTES, lifespan=lifespan)
