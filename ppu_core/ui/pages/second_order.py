"""Total, aleatoric and epistemic uncertainty, by every family of measures."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from ppu_core.base.declarations import Choice
from ppu_core.experiments.studies.second_order.families import FAMILY, MEASURE_FAMILIES
from ppu_core.experiments.studies.second_order.maps import (
    PartMaps,
    PartsAtPoint,
    PartsRequest,
    run_part_maps,
)
from ppu_core.experiments.studies.second_order.sandbox import (
    MAX_PLACED,
    PLACED,
    START,
    Sandbox,
    SandboxRequest,
    run_sandbox,
    typed_member,
)
from ppu_core.figures.second_order import (
    part_labels,
    part_maps,
    proba_near,
    sandbox_scene,
    three_levels,
)
from ppu_core.measures.losses import LOSS
from ppu_core.models.samplings import POSTERIOR
from ppu_core.ui.controls.base import Controls
from ppu_core.ui.controls.pointing import (
    POINT,
    click_prompt,
    point_entry,
    point_setter,
    typed_entry,
)
from ppu_core.ui.controls.sidebar import Sidebar
from ppu_core.ui.live.films import Maps
from ppu_core.ui.live.maps import Pointer, live_maps, still_maps
from ppu_core.ui.pages.page import Page, by_view
from ppu_core.ui.score_notes import score_note
from ppu_core.ui.text import heading, reading_note

VIEW = Choice("view", "View", "maps", {"maps": "Maps", "priors": "Priors", "sandbox": "Sandbox"})
CLASSES = Choice("classes", "Classes", 2, {2: "2", 3: "3"})

_TITLE = "Aleatoric and epistemic uncertainty"
PARTS = Maps("parts of uncertainty", run_part_maps, part_maps)

Place = Callable[[tuple[float, ...]], None]


def read_maps_request(controls: Controls) -> PartsRequest:
    family, loss = _read_sidebar(controls)
    point = controls.value(POINT)
    controls.publish()
    return PartsRequest(controls.settings, family, loss, point=point)


def read_priors_request(controls: Controls) -> PartsRequest:
    family, loss = _read_sidebar(controls)
    controls.publish()
    return PartsRequest(controls.settings, family, loss, beside_linear=True)


def _read_sidebar(controls: Controls) -> tuple[str, str]:
    sidebar = Sidebar(controls, hidden={"method"})
    with sidebar.front:
        family = controls.control(FAMILY)
        loss = controls.control(LOSS) if MEASURE_FAMILIES[family].takes_loss else LOSS.default
    sidebar.model(sidebar.problem())
    sidebar.control("percentile")
    sidebar.view()
    return family, loss


def show_maps(controls: Controls, request: PartsRequest) -> None:
    on_click = point_setter(controls)
    result = live_maps(controls, PARTS, request, Pointer(on_click))
    score_note(result.context, _members_note(result))
    if result.at_point:
        _draw_point(controls, result.at_point, result.request)
    else:
        click_prompt("Click a map to see three levels of prediction there.")
    point_entry(on_click)


def draw_priors_note(result: PartMaps) -> None:
    stiff = (
        "Where a stiff model is wrong, its members still agree, and the doubt is called aleatoric."
    )
    score_note(result.context, f"{_members_note(result)} {stiff}")


def _members_note(result: PartMaps) -> str:
    """Where each row's members come from, since that decides what is called epistemic."""
    first, chosen = (result.rows[at].landscape.settings for at in (0, -1))
    note = f"**{chosen.sampling.label}.** {chosen.sampling.explanation}"
    if first.sampling is not chosen.sampling:
        note += f" The linear model has no such members, so its row uses “{first.sampling.label}”."
    elif first.classifier is not chosen.classifier and first.sampling.name == "seed":
        note += " Seeds do not change the linear model, so its row has no epistemic part."
    if POSTERIOR.works_with(chosen.classifier.name) and chosen.sampling is not POSTERIOR:
        note += (
            " Each retrained Gaussian process has averaged its posterior away, so far from the "
            "data the doubt is called aleatoric."
        )
    return note


def _draw_point(controls: Controls, found: PartsAtPoint, request: PartsRequest) -> None:
    values = (
        f"{label.lower()} **{value:.3g}**"
        for label, value in zip(part_labels(request), found.parts, strict=True)
    )
    with st.container(border=True):
        st.markdown(f"At ({found.point[0]:.3g}, {found.point[1]:.3g}): {', '.join(values)}.")
        if request.data.n_classes > 3:
            st.caption("The three levels of prediction can be drawn only for two or three classes.")
            return
        still_maps(
            controls, "three levels", [three_levels(found.members, request.data.class_names)]
        )


def _maps_picture(controls: Controls) -> None:
    show_maps(controls, read_maps_request(controls))


def _maps_full(controls: Controls) -> None:
    request = read_maps_request(controls)
    heading(_TITLE, FAMILY.show(request.family))
    show_maps(controls, request)


def _priors_picture(controls: Controls) -> None:
    draw_priors_note(live_maps(controls, PARTS, read_priors_request(controls)))


def _priors_full(controls: Controls) -> None:
    heading(_TITLE, "the same data, under a linear model's strong prior and your classifier's")
    _priors_picture(controls)


def read_sandbox_request(controls: Controls) -> SandboxRequest:
    with st.sidebar.container(gap="xsmall"):
        n_classes, start = controls.control(CLASSES, segmented=True), controls.control(START)
        placed = controls.value(PLACED)
        if placed:
            st.button("Undo", on_click=controls.keep, args=(PLACED, placed[:-1]))
            st.button("Remove all of mine", on_click=controls.keep, args=(PLACED, ()))
    controls.publish()
    return SandboxRequest(n_classes, start, placed)


def draw_sandbox(controls: Controls, result: Sandbox, place: Place, remark: str = "") -> None:
    """`place` adds a member, and `remark` is about the first row of the table."""
    n_classes = result.request.n_classes
    picture, numbers = st.columns([2, 3])
    with picture:
        drawn = sandbox_scene(result.members, [f"class {c}" for c in range(n_classes)])
        pointer = Pointer(lambda at: place(tuple(proba_near(np.array(at), n_classes).tolist())))
        still_maps(controls, "sandbox", [drawn], pointer)
        reading_note(
            "Dots are members, the shade is their credal set, and the large dot is their mean."
        )
        st.caption(":material/ads_click: Click to add a member.")
        example = "0.3, 0.7" if n_classes == 2 else "0.2, 0.3, 0.5"
        typed_entry("Or type a member", example, lambda text: place(typed_member(text, n_classes)))
        if rescaled := result.rescaling_note():
            st.caption(rescaled)
    if len(result.members):
        with numbers:
            st.table(result.table(), border="horizontal")
            first = "The first row's epistemic part is mutual information."
            reading_note(" ".join([first, *filter(None, [remark]), *result.notes()]))


def _sandbox_picture(controls: Controls, with_remark: bool = False) -> None:
    request = read_sandbox_request(controls)

    def place(member: tuple[float, ...]) -> None:
        controls.keep(PLACED, (*controls.peek(PLACED), member)[-MAX_PLACED:])

    result = run_sandbox(request)
    draw_sandbox(controls, result, place, result.ignorance_note() if with_remark else "")


def _sandbox_full(controls: Controls) -> None:
    heading("Sandbox", "place members by hand, and ask every measure")
    _sandbox_picture(controls, with_remark=True)


PAGE = Page(
    "second_order",
    picture=by_view(VIEW, maps=_maps_picture, priors=_priors_picture, sandbox=_sandbox_picture),
    full=by_view(VIEW, maps=_maps_full, priors=_priors_full, sandbox=_sandbox_full),
    defaults={"problem": "moons", "n_samples": 100, "resolution": 70},
)
