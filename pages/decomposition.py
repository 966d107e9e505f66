"""Expected loss as noise + variance + bias: exactly on a toy problem, and as a Jensen gap."""

import numpy as np
import pandas as pd
import streamlit as st

from ppu_core.base.declarations import Choice, Number, menu
from ppu_core.base.progress import portion
from ppu_core.experiments.engine.budget import check_budget
from ppu_core.experiments.engine.grids import toy_grid
from ppu_core.experiments.engine.landscapes import landscape_work
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.engine.settings import PARAMETERS
from ppu_core.experiments.studies.decomposition import CLAIMS, SAMPLE_SIZES, terms, tracking, trend
from ppu_core.figures.decomposition import jensen_figure, term_maps, trend_bars
from ppu_core.measures.decomposition import DECOMPOSED_LOSS
from ppu_core.measures.families import FAMILIES
from ppu_core.measures.losses import LOSSES
from ppu_core.measures.methods import METHODS
from ppu_core.ui.charts import show
from ppu_core.ui.link import Link
from ppu_core.ui.running import SHARED_CACHE, progress_bar
from ppu_core.ui.sidebar import Sidebar
from ppu_core.ui.text import reading_note

DEFAULTS = {"sampling": "fresh", "n_samples": 100, "n_members": 32, "resolution": 70}
VIEW = Choice("view", "View", "maps", {"maps": "Exact maps", "jensen": "Jensen gap"})
FORMULAS = {
    "log": r"\underbrace{H(q)}_{\text{noise}} + \underbrace{\text{Bregman information}}"
    r"_{\text{variance}} + \underbrace{\mathrm{KL}(q \,\|\, g)}_{\text{bias}}",
    "brier": r"\underbrace{1 - \|q\|^2}_{\text{noise}} + \underbrace{\textstyle\sum_c "
    r"\mathrm{Var}\, p_c}_{\text{variance}} + \underbrace{\|\bar p - q\|^2}_{\text{bias}}",
}
REACH = 3.0


def draw(link: Link) -> None:
    with st.sidebar:
        view = link.control(VIEW, segmented=True, label_visibility="collapsed")
    (_maps if view == "maps" else _jensen)(link)


def _maps(link: Link) -> None:
    sidebar = Sidebar(link, hidden={"method", "sampling"})
    sidebar.model(sidebar.problem())
    with sidebar.front:
        loss = link.control(DECOMPOSED_LOSS, segmented=True)
    sidebar.view()
    link.publish()

    settings, unit = link.settings, LOSSES[loss].unit
    pipeline, grid = Pipeline.on_toy(settings, SHARED_CACHE), toy_grid(settings)
    check_budget([landscape_work(pipeline, grid)])
    link.heading(
        "Where the loss comes from", "each member has a fresh sample, and the truth is known"
    )
    varied = {"Sample size": ("n_samples", SAMPLE_SIZES)}
    if complexity := settings.classifier.complexity:
        key = f"{settings.classifier.name}.{complexity[0]}"
        varied[f"{PARAMETERS[key].label}: stiff to flexible"] = key, complexity[1]
    with progress_bar() as progress:
        found = terms(pipeline, grid.points, loss, portion(progress, 0, 0.2))
        show(term_maps(found, grid, pipeline.data, unit), "decomposition")
        reading_note(
            "Noise is in the problem, variance comes from the luck of the sample, and bias is what "
            "the members get wrong together.",
            FORMULAS[loss],
            "q is the truth, p a member, and g the members' normalised geometric mean.",
        )
        trends = {
            label: trend(settings, *own, loss, SHARED_CACHE, portion(progress, 0.2, 0.7))
            for label, own in varied.items()
        }
        left, right = [st.container()] * 2 if link.embedded else st.columns([3, 2])
        with left:
            show(trend_bars(trends, unit), "trends")
            reading_note("Each term's mean over held-out rows.")
        if link.embedded:
            return
        agreement = tracking(settings, loss, SHARED_CACHE, portion(progress, 0.7, 1))
    with right:
        st.table(_marked(agreement, pipeline.data.n_classes), border="horizontal")
        reading_note(
            "Rank correlation of each method, from one sample, with each term over held-out rows. "
            "Bold is the term that it claims. GradNorm and TracIn are judged on the network."
        )


def _marked(agreement: pd.DataFrame, n_classes: int) -> pd.DataFrame:
    text = agreement.map(lambda value: "–" if np.isnan(value) else f"{value:.2f}")
    for method, term in CLAIMS.items():
        text.loc[method, term] = f":orange-background[**{text.loc[method, term]}**]"
    return text.rename(index=lambda name: METHODS[name].title(n_classes))


def _jensen(link: Link) -> None:
    def theta(name: str, label: str, default: float) -> float:
        return link.control(Number(name, label, default, -REACH, REACH, step=0.1, minimum=-np.inf))

    with st.sidebar.container(gap="xsmall"):
        family = FAMILIES[link.control(menu("family", "Family", "categorical", FAMILIES))]
        starts = enumerate((-2.0, 0.5, 2.5), 1)
        members = np.array([theta(f"member{n}", f"Member {n}", start) for n, start in starts])
        truth = theta("truth", "Truth", -1.5)
    link.publish()

    found = family.decompose(members, truth)
    link.heading("Variance is a Jensen gap", family.explanation)
    st.markdown(
        f"Expected log loss **{found.total:.3f}** = noise **{found.noise:.3f}** + "
        f":orange[variance **{found.variance:.3f}**] + :violet[bias **{found.bias:.3f}**]"
    )
    show(jensen_figure(family, members, truth, REACH), "jensen")
    reading_note(
        "A convex curve lies below the mean of any points on it. That gap is the Bregman "
        "information: it closes when the members meet, wherever the truth is.",
        family.formula + r",\quad \text{variance} = \overline{A(\theta_m)} - A(\bar\theta),\quad "
        r"\text{bias} = A(\bar\theta) - A(\theta) - A'(\theta)(\bar\theta - \theta)",
    )


if __name__ == "__main__":
    draw(Link("decomposition", DEFAULTS))
