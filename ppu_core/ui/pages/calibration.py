"""An overconfident network: its temperature, and conformal sets on top of it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ppu_core.base.declarations import Choice, Parameter
from ppu_core.base.wording import joined, percent, share_text
from ppu_core.experiments.studies.calibration.forecasts import SHIFT, ShiftRequest
from ppu_core.experiments.studies.calibration.recipes import sets_recipe, temperature_recipe
from ppu_core.experiments.studies.calibration.sets import N_CALIBRATION, Sets, SetsRequest, run_sets
from ppu_core.experiments.studies.calibration.temperature import (
    N_FITTING_ROWS,
    TEMPERATURE,
    Reliability,
    TemperatureRequest,
    run_reliability,
)
from ppu_core.figures.calibration import reliability_scene, sets_scene
from ppu_core.measures.conformal import COVERAGE, PER_CLASS
from ppu_core.models.classifiers import CLASSIFIERS, NETWORK
from ppu_core.ui.controls.base import Controls
from ppu_core.ui.controls.sidebar import Sidebar
from ppu_core.ui.downloads import code_download, download, picture_download
from ppu_core.ui.live.films import Maps
from ppu_core.ui.live.maps import live_maps
from ppu_core.ui.live.panels import chosen_panels
from ppu_core.ui.pages.page import Page, by_view
from ppu_core.ui.text import heading, plain, reading_note

VIEW = Choice(
    "view", "View", "temperature", {"temperature": "Temperature", "sets": "Conformal sets"}
)


def _badge(request: ShiftRequest, where: str) -> str:
    """A preview has the same network and numbers, on a coarser map."""
    return f"Preview{where}"


RELIABILITY = Maps(
    "reliability", run_reliability, reliability_scene, ShiftRequest.work, note=_badge
)
SETS = Maps("conformal sets", run_sets, sets_scene, ShiftRequest.work, note=_badge)


def _read_sidebar(controls: Controls, *own: Parameter) -> dict[str, Any]:
    """A view's `own` controls come first, and their values are the fields of its request."""
    sidebar = Sidebar(controls)
    with sidebar.front:
        values = {parameter.name: controls.control(parameter) for parameter in own}
    n_classes = sidebar.problem()
    sidebar.control("seed", folded=True)
    sidebar.parameters(CLASSIFIERS[NETWORK], n_classes)
    sidebar.view()
    controls.publish()
    return values | {"settings": controls.settings}


def read_temperature_request(controls: Controls) -> TemperatureRequest:
    return TemperatureRequest(**_read_sidebar(controls, TEMPERATURE, SHIFT))


def read_sets_request(controls: Controls) -> SetsRequest:
    return SetsRequest(**_read_sidebar(controls, COVERAGE, PER_CLASS, N_CALIBRATION, SHIFT))


def draw_fit(controls: Controls, result: Reliability) -> None:
    value, fitted = result.fitted_on_slider, float(f"{result.fitted:.2g}")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"On {N_FITTING_ROWS:,} held-out rows with no shift, the log loss is lowest at "
            f"temperature **{fitted:g}**.",
            width="content",
        )
        if TEMPERATURE.name in controls.sliders:
            st.button(
                "Use the fitted temperature" if value == fitted else "Use the slider's nearest",
                on_click=controls.keep,
                args=(TEMPERATURE, value),
                disabled=value == result.request.temperature,
            )


def show_reliability(controls: Controls) -> Reliability:
    result = live_maps(controls, RELIABILITY, read_temperature_request(controls))
    draw_fit(controls, result)
    reading_note(
        "The diagram groups predictions by their confidence. Red, there and on the map, means "
        "surer than the network should be. Log loss and the Brier score are **proper scoring "
        "rules**: they are lowest for the true probabilities. The map's dots are the training "
        "rows.",
        r"\begin{aligned} p &= \mathrm{softmax}(\text{logits} / T) \\ \text{calibration error} &= "
        r"\textstyle\sum_b w_b \, |\text{accuracy}_b - \text{confidence}_b| \\ \text{log loss} &= "
        r"-\log p_y \\ \text{Brier score} &= \textstyle\sum_c (p_c - [c = y])^2 \end{aligned}",
        "Confidence is the probability of the predicted class. A dot of the diagram is a bin b, "
        "and its area is the share w of the test rows in it. The scores are means over those "
        "rows, with the label y averaged over its true probabilities. Log loss is in nats.",
    )
    return result


def show_sets(controls: Controls) -> Sets:
    shown = chosen_panels(controls, SETS, "sets", "splits", "exact")
    result = live_maps(controls, shown, read_sets_request(controls))
    request = result.request
    sentence = (
        f"The sets hold the true class for **{share_text(result.overall.mean())}** of new rows, "
        f"where **{percent(request.coverage)}** is promised."
    )
    if result.share_below:
        sentence += (
            f" On these maps, **{share_text(result.share_below, 0)}** of rows lie where the chance "
            "is lower than promised."
        )
    if result.too_few.any():
        names = [n for n, few in zip(request.data.class_names, result.too_few, strict=True) if few]
        always = "every class" if result.too_few.all() else plain(joined(names))
        sentence += (
            f" On these maps, every set lists {always}, because {request.n_calibration:,} "
            "calibration rows are too few for this promise. Add rows or lower the coverage."
        )
    if request.shift:
        sentence += " The promise does not extend to shifted rows."
    st.markdown(sentence)
    reading_note(
        "A set lists each class whose probability reaches a cut-off, which held-out calibration "
        "rows decide. Each dot is one split into calibration and test rows, and the maps show "
        "the first. A marginal promise is an average over all rows and splits, and a promise for "
        "each class is one over that class. Neither says anything about one point.",
        r"\begin{aligned} C(x) &= \{c : p_c(x) \ge t\} \\ \text{exact coverage}(x) &= "
        r"\textstyle\sum_{c \in C(x)} q_c(x) \end{aligned}",
        "p is the network and q is the truth. Of the probabilities that n calibration rows got "
        "for their own class, t is the ⌊(n + 1)(1 − coverage)⌋-th smallest. With a promise for "
        "each class, that class's rows alone give its t.",
    )
    return result


def _reliability_picture(controls: Controls) -> None:
    show_reliability(controls)


def _sets_picture(controls: Controls) -> None:
    show_sets(controls)


def _head(title: str, summary: str) -> Callable[[], DeltaGenerator]:
    """Draw the heading. Gives a function that opens a menu of downloads beside it."""
    row = st.container(horizontal=True, vertical_alignment="center")
    with row:
        heading(title, summary)
    return partial(row.popover, "Download", icon=":material/download:", type="tertiary")


def _reliability_full(controls: Controls) -> None:
    downloads = _head("Calibration", "is a network right as often as it says?")
    result = show_reliability(controls)
    with downloads():
        picture_download([reliability_scene(result)], "calibration", "Calibration")
        download("Grid (CSV)", lambda: result.table().to_csv(index=False), "calibration.csv")
        code_download(
            lambda: temperature_recipe(result.request), "calibration.py", RELIABILITY.name
        )


def _sets_full(controls: Controls) -> None:
    downloads = _head(
        "Conformal sets", "lists of classes that hold the true one at a promised rate"
    )
    result = show_sets(controls)
    with downloads():
        picture_download([sets_scene(result)], "conformal_sets", "Conformal sets")
        download("Grid (CSV)", lambda: result.table().to_csv(index=False), "conformal_sets.csv")
        download("Splits (CSV)", lambda: result.split_table().to_csv(index=False), "splits.csv")
        code_download(lambda: sets_recipe(result.request), "conformal_sets.py", SETS.name)


PAGE = Page(
    "calibration",
    picture=by_view(VIEW, temperature=_reliability_picture, sets=_sets_picture),
    full=by_view(VIEW, temperature=_reliability_full, sets=_sets_full),
    # Overlapping classes, few rows, long training and no weight decay make it overconfident.
    defaults={"circular.noise": 0.35, "moons.noise": 0.35, "ring_blobs.noise": 2.0}
    | {"ring_blobs.n_classes": 3, "n_samples": 100, "zoom": 1.5}
    | {"neural_net.epochs": 50, "neural_net.weight_decay": 0.0},
)
