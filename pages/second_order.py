"""Total, aleatoric and epistemic uncertainty, by every family of measures."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from ppu_core.base.declarations import Choice
from ppu_core.base.progress import nth_of
from ppu_core.experiments.engine.budget import check_budget
from ppu_core.experiments.engine.grids import toy_grid
from ppu_core.experiments.engine.landscapes import landscape, landscape_work
from ppu_core.experiments.engine.pipeline import Pipeline
from ppu_core.experiments.studies.sandbox import (
    MAX_PLACED,
    PLACED,
    START,
    sandbox_members,
    typed_member,
)
from ppu_core.experiments.studies.second_order import (
    FAMILY,
    MEASURE_FAMILIES,
    every_split,
    part_maps,
    part_pipelines,
)
from ppu_core.figures.common.maps import Point
from ppu_core.figures.common.small_maps import probability_cell, score_cells, small_maps
from ppu_core.figures.second_order import proba_at, sandbox_figure, three_levels
from ppu_core.measures.losses import LOSS
from ppu_core.measures.second_order import PART
from ppu_core.ui.charts import show
from ppu_core.ui.link import Link
from ppu_core.ui.pointing import POINT, point_entry, typed_entry
from ppu_core.ui.running import SHARED_CACHE, progress_bar
from ppu_core.ui.score_notes import score_note
from ppu_core.ui.sidebar import Sidebar
from ppu_core.ui.text import reading_note

DEFAULTS = {"problem": "moons", "n_samples": 100, "resolution": 70}
VIEW = Choice("view", "View", "maps", {"maps": "Maps", "priors": "Priors", "sandbox": "Sandbox"})
CLASSES = Choice("classes", "Classes", 2, {2: "2", 3: "3"})
LINEAR = "logistic"


def draw(link: Link) -> None:
    with st.sidebar:
        view = link.control(VIEW, segmented=True, label_visibility="collapsed")
    if view == "sandbox":
        _sandbox(link)
    else:
        _maps(link, priors=view == "priors")


def _maps(link: Link, priors: bool) -> None:
    sidebar = Sidebar(link, hidden={"method"})
    with sidebar.front:
        family = link.control(FAMILY)
        loss = link.control(LOSS) if MEASURE_FAMILIES[family].takes_loss else LOSS.default
    sidebar.model(sidebar.problem())
    sidebar.control("percentile")
    sidebar.view()
    point = None if priors else link.value(POINT)
    link.publish()

    chosen, grid = Pipeline.on_toy(link.settings, SHARED_CACHE), toy_grid(link.settings)
    pipelines = [chosen.but({"classifier": LINEAR})] * priors + [chosen]
    check_budget(landscape_work(own, grid) for own in pipelines)
    question = (
        "the same data, under a strong prior and a weak one" if priors else FAMILY.show(family)
    )
    link.heading("Aleatoric and epistemic uncertainty", question)
    with progress_bar() as progress:
        steps = [nth_of(progress, at, len(pipelines)) for at in range(len(pipelines))]
        rows = [
            part_maps(own, grid, family, loss, step)
            for own, step in zip(pipelines, steps, strict=True)
        ]
    headings = [f"<b>{label}</b>" for label in PART.options.values()]
    scored = score_cells(
        [one for row in rows for one in row],
        headings * len(rows),
        point=point,
        clickable=not priors,
    )
    cells = []
    for at, own in enumerate(pipelines):
        cells.append(
            probability_cell(landscape(own, grid), f"<b>{own.settings.classifier.label}</b>")
        )
        cells += scored[3 * at : 3 * at + 3]
    on_click = None if priors else lambda clicked: link.keep(POINT, clicked)
    show(small_maps(cells, 4, 235), "second order", on_click)
    parts = part_pipelines(chosen, family, loss)
    stiff = (
        "Where a stiff model is wrong, its members still agree, and the doubt is called aleatoric."
    )
    score_note(parts[0], stiff * priors)
    if on_click is None:
        return
    if point:
        _at_point(point, chosen, parts)
    else:
        prompt = "Click an uncertainty map to see three levels of prediction there."
        st.info(prompt, icon=":material/ads_click:")
    point_entry(on_click)


def _at_point(point: Point, chosen: Pipeline, parts: Sequence[Pipeline]) -> None:
    at_point = np.array([point])
    values = (
        f"{label.lower()} **{own.scores(at_point)[0]:.3g}**"
        for label, own in zip(PART.options.values(), parts, strict=True)
    )
    with st.container(border=True):
        st.markdown(f"At ({point[0]:.3g}, {point[1]:.3g}): {', '.join(values)}.")
        show(three_levels(chosen.proba(at_point)[:, 0], chosen.data.class_names), "three levels")


def _sandbox(link: Link) -> None:
    with st.sidebar.container(gap="xsmall"):
        n_classes, start = link.control(CLASSES, segmented=True), link.control(START)
        placed = link.value(PLACED)
        if placed:
            st.button("Undo", on_click=link.keep, args=(PLACED, placed[:-1]))
            st.button("Remove all of mine", on_click=link.keep, args=(PLACED, ()))
    link.publish()

    def place(member: tuple[float, ...]) -> None:
        link.keep(PLACED, (*placed, member)[-MAX_PLACED:])

    members = sandbox_members(start, placed, n_classes)
    link.heading("Sandbox", "place members by hand, and ask every measure")
    picture, numbers = st.columns(2)
    with picture:
        drawn = sandbox_figure(members, [f"class {c}" for c in range(n_classes)])
        show(drawn, "sandbox", lambda clicked: place(proba_at(clicked, n_classes)))
        reading_note(
            "Click to add a member. Dots are members, the shade is their credal set, and the "
            "diamond is their mean."
        )
        example = "0.3, 0.7" if n_classes == 2 else "0.2, 0.3, 0.5"
        typed_entry("Or type a member", example, lambda text: place(typed_member(text, n_classes)))
    if len(members):
        verdict = " A uniform spread is complete ignorance, yet that row calls it mostly aleatoric."
        with numbers:
            st.table(every_split(members).map("{:.3f}".format), border="horizontal")
            reading_note(
                "The first row's epistemic part is mutual information. A log loss of 16 stands "
                "for infinity." + verdict * (not link.embedded)
            )


if __name__ == "__main__":
    draw(Link("second_order", DEFAULTS))
