"""Total, aleatoric and epistemic uncertainty, by every family of measures."""

from collections.abc import Callable, Sequence

import plotly.graph_objects as go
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
from ppu_core.figures.common.small_maps import (
    probability_cell,
    score_cells,
    small_maps,
)
from ppu_core.figures.second_order import proba_at, sandbox_figure, three_levels
from ppu_core.measures.losses import LOSS
from ppu_core.measures.second_order import PART
from ppu_core.ui.charts import show
from ppu_core.ui.controls.base import Controls
from ppu_core.ui.controls.pointing import (
    POINT,
    OnClick,
    click_prompt,
    point_entry,
    point_setter,
    typed_entry,
)
from ppu_core.ui.controls.sidebar import Sidebar
from ppu_core.ui.pages.page import Page, by_view
from ppu_core.ui.running import SHARED_CACHE, progress_bar
from ppu_core.ui.score_notes import score_note
from ppu_core.ui.text import heading, reading_note

VIEW = Choice("view", "View", "maps", {"maps": "Maps", "priors": "Priors", "sandbox": "Sandbox"})
CLASSES = Choice("classes", "Classes", 2, {2: "2", 3: "3"})

_TITLE = "Aleatoric and epistemic uncertainty"
_MAP_SIDE = 235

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


def draw_maps(result: PartMaps, on_click: OnClick) -> None:
    show(_rows_figure(result, clickable=True), "second order", on_click)
    score_note(result.context)
    if result.at_point:
        _draw_point(result.at_point, result.request.data.class_names)
    else:
        click_prompt("Click an uncertainty map to see three levels of prediction there.")
    point_entry(on_click)


def draw_priors(result: PartMaps) -> None:
    show(_rows_figure(result, clickable=False), "second order")
    score_note(
        result.context,
        "Where a stiff model is wrong, its members still agree, and the doubt is called aleatoric.",
    )


def _rows_figure(result: PartMaps, clickable: bool) -> go.Figure:
    """In each row, a classifier's probabilities and then its parts. All parts share a scale."""
    headings, n_parts = [f"<b>{label}</b>" for label in PART.options.values()], len(PART.options)
    scored = score_cells(
        [part for row in result.rows for part in row.parts],
        headings * len(result.rows),
        point=result.request.point,
        clickable=clickable,
    )
    cells = []
    for at, row in enumerate(result.rows):
        label = row.landscape.settings.classifier.label
        cells.append(probability_cell(row.landscape, f"<b>{label}</b>"))
        cells += scored[n_parts * at : n_parts * (at + 1)]
    return small_maps(cells, 1 + n_parts, _MAP_SIDE)


def _draw_point(found: PartsAtPoint, class_names: Sequence[str]) -> None:
    values = (
        f"{label.lower()} **{value:.3g}**"
        for label, value in zip(PART.options.values(), found.parts, strict=True)
    )
    with st.container(border=True):
        st.markdown(f"At ({found.point[0]:.3g}, {found.point[1]:.3g}): {', '.join(values)}.")
        show(three_levels(found.members, class_names), "three levels")


def _run(request: PartsRequest) -> PartMaps:
    with progress_bar() as progress:
        return run_part_maps(request, SHARED_CACHE, progress)


def _maps_picture(controls: Controls) -> None:
    draw_maps(_run(read_maps_request(controls)), point_setter(controls))


def _maps_full(controls: Controls) -> None:
    request = read_maps_request(controls)
    heading(_TITLE, FAMILY.show(request.family))
    draw_maps(_run(request), point_setter(controls))


def _priors_picture(controls: Controls) -> None:
    draw_priors(_run(read_priors_request(controls)))


def _priors_full(controls: Controls) -> None:
    heading(_TITLE, "the same data, under a strong prior and a weak one")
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


def draw_sandbox(result: Sandbox, place: Place, remark: str = "") -> None:
    """`place` adds a member, and `remark` ends the note under the table."""
    n_classes = result.request.n_classes
    picture, numbers = st.columns(2)
    with picture:
        drawn = sandbox_figure(result.members, [f"class {c}" for c in range(n_classes)])
        show(drawn, "sandbox", lambda clicked: place(proba_at(clicked, n_classes)))
        reading_note(
            "Click to add a member. Dots are members, the shade is their credal set, and the "
            "diamond is their mean."
        )
        example = "0.3, 0.7" if n_classes == 2 else "0.2, 0.3, 0.5"
        typed_entry("Or type a member", example, lambda text: place(typed_member(text, n_classes)))
    if result.parts is not None:
        with numbers:
            st.table(result.parts.map("{:.3f}".format), border="horizontal")
            reading_note(
                "The first row's epistemic part is mutual information. A log loss of 16 stands "
                f"for infinity. {remark}".rstrip()
            )


def _sandbox_picture(controls: Controls, remark: str = "") -> None:
    request = read_sandbox_request(controls)
    placed = request.placed

    def place(member: tuple[float, ...]) -> None:
        controls.keep(PLACED, (*placed, member)[-MAX_PLACED:])

    draw_sandbox(run_sandbox(request), place, remark)


def _sandbox_full(controls: Controls) -> None:
    heading("Sandbox", "place members by hand, and ask every measure")
    remark = "A uniform spread is complete ignorance, yet that row calls it mostly aleatoric."
    _sandbox_picture(controls, remark)


PAGE = Page(
    "second_order",
    picture=by_view(VIEW, maps=_maps_picture, priors=_priors_picture, sandbox=_sandbox_picture),
    full=by_view(VIEW, maps=_maps_full, priors=_priors_full, sandbox=_sandbox_full),
    defaults={"problem": "moons", "n_samples": 100, "resolution": 70},
)
