"""Aleatoric and epistemic bands around a curve, beside the true ones."""

import streamlit as st

from ppu_core.base.declarations import Choice
from ppu_core.data.curves import CURVE, CURVES, GAP, GROWTH, NOISE
from ppu_core.experiments.engine.requests import Point
from ppu_core.experiments.studies.explore.edits import EDITS, ERASE, MAX_EDITS, TRUE_LABELS
from ppu_core.experiments.studies.regression import (
    BRUSH_SHARE,
    LEVEL,
    PAINT,
    POINTS_PER_DAB,
    Regression,
    RegressionRequest,
    dab,
    preview_request,
    run_regression,
)
from ppu_core.figures.regression import regression_scene
from ppu_core.models.regression.regressors import MODEL, REGRESSORS
from ppu_core.ui.controls.base import Controls
from ppu_core.ui.downloads import code_download, download, picture_download
from ppu_core.ui.live.films import Maps
from ppu_core.ui.live.maps import Pointer, live_maps
from ppu_core.ui.pages.page import Page
from ppu_core.ui.text import heading, reading_note

MODE = Choice(
    "mode", "A click will", "paint", {"paint": "Paint", "measure": "Measure", ERASE: "Erase"}
)
_ACTIONS = {"paint": PAINT, "measure": TRUE_LABELS, ERASE: ERASE}
_PROMPTS = {
    "paint": f"Click or drag on a plot to paint {POINTS_PER_DAB} points at a time.",
    "measure": f"Click or drag to measure {POINTS_PER_DAB} true values near that x.",
    ERASE: "Click or drag on a plot to erase points.",
}
BANDS: Maps[RegressionRequest, Regression] = Maps(
    "regression",
    run_regression,
    regression_scene,
    work=lambda request: [],  # The sliders offer nothing that is too heavy.
    small=lambda request, keep_members: preview_request(request),
    note=lambda small, where: f"Preview{where}" + ", no true epistemic band" * (not small.refit),
)


def read_request(controls: Controls) -> RegressionRequest:
    """The caller publishes the controls, once the toolbar has added its value."""
    with st.sidebar.container(gap="xsmall"):
        model = REGRESSORS[controls.peek(MODEL)]
        values = {MODEL.name: controls.control(MODEL, help=model.explanation)}
        first, *others = model.parameters
        values |= {one.name: controls.control(one) for one in (first, CURVE)}
        controls.enter_problem(values[CURVE.name])
        controls.control("n_samples")
        values |= {one.name: controls.control(one) for one in (GAP, NOISE, GROWTH)}
    with controls.folded_area("More settings"):
        values |= {one.name: controls.control(one) for one in (*others, LEVEL)}
        controls.control("seed")
    return RegressionRequest(controls.settings, edits=controls.value(EDITS), **values)


def toolbar(controls: Controls) -> Pointer:
    """Draw the modes and undo, and give what a click on a plot then does."""
    action = _ACTIONS[controls.control(MODE, segmented=True, label_visibility="collapsed")]
    if edits := controls.value(EDITS):
        st.button("Undo", on_click=controls.keep, args=(EDITS, edits[:-1]), type="tertiary")
        st.button("Reset", on_click=controls.keep, args=(EDITS, ()), type="tertiary")

    def click(point: Point) -> None:
        if len(so_far := controls.peek(EDITS)) < MAX_EDITS:
            controls.keep(EDITS, (*so_far, dab(action, point)))

    return Pointer(click, brush=BRUSH_SHARE)


def draw_summary(result: Regression) -> None:
    text = f"New points in the two bands combined: {result.coverage('total')}."
    epistemic, aleatoric = result.widening("epistemic"), result.widening("aleatoric")
    if epistemic and aleatoric:
        text = (
            f"In the gap, the epistemic band is **{epistemic:.1f} times** as wide as among the "
            f"data, and the aleatoric band **{aleatoric:.1f} times**. {text}"
        )
    st.markdown(text)


def draw_note(result: Regression) -> None:
    request, model = result.request, result.request.regressor
    reading_note(
        f"The true aleatoric band holds {request.level}% of new points. The true epistemic band is "
        f"as wide as it must be to reach the true curve in {request.level}% of {model.refits} "
        "refits, each with new noise at the same x.",
        rf"\begin{{gathered}} y = {CURVES[request.curve].formula} + \text{{noise}} \\ "
        rf"{model.formula} \end{{gathered}}",
        f"The model's bands reach {request.z:.2f} standard deviations s to each side "
        "of its curve m, with a for aleatoric and e for epistemic. To combine them, their "
        "variances are added. Painted points keep their place in every refit.",
    )


def draw_downloads(result: Regression) -> None:
    title = f"{result.request.regressor.label}: aleatoric and epistemic bands"
    with st.popover("Download", icon=":material/download:", type="tertiary"):
        picture_download([regression_scene(result)], "regression", title)
        download("Bands (CSV)", lambda: result.table().to_csv(index=False), "bands.csv")
        code_download(result.recipe, "regression.py", BANDS.name)


def _show(controls: Controls, is_full: bool = False) -> None:
    request = read_request(controls)
    with st.container(horizontal=True, vertical_alignment="center"):
        prompt = _PROMPTS[controls.peek(MODE)]
        if len(request.edits) == MAX_EDITS:
            prompt = f"That is the limit of {MAX_EDITS} edits."
        if is_full:
            heading("Two kinds of uncertainty", prompt)
        else:
            st.caption(f":material/ads_click: {prompt}")
        with (tools := st.container(horizontal=True, width="content", vertical_alignment="center")):
            pointer = toolbar(controls)
    controls.publish()
    result = live_maps(controls, BANDS, request, pointer)
    if is_full:
        draw_summary(result)
        with tools:
            draw_downloads(result)
    draw_note(result)


PAGE = Page("regression", _show, lambda controls: _show(controls, True), {"n_samples": 100})
