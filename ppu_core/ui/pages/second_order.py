"""Total, aleatoric and epistemic uncertainty, by every family of measures."""

from collections.abc import Callable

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
from ppu_core.models.samplings import POSTERIOR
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
    score_note(result.context, _members_note(result))
    if result.at_point:
        _draw_point(result.at_point, result.request)
    else:
        click_prompt("Click an uncertainty map to see three levels of prediction there.")
    point_entry(on_click)


def draw_priors(result: PartMaps) -> None:
    show(_rows_figure(result, clickable=False), "second order")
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


def _part_labels(request: PartsRequest) -> list[str]:
    """A map has one number per point, so of an interval it shows the upper end."""
    family = MEASURE_FAMILIES[request.family]
    ends = zip(PART.options.values(), family.lower_parts or family.parts, family.parts, strict=True)
    return [label + ", upper bound" * (lower != upper) for label, lower, upper in ends]


def _rows_figure(result: PartMaps, clickable: bool) -> go.Figure:
    """In each row, a classifier's probabilities and then its parts. All parts share a scale."""
    headings, n_parts = (
        [f"<b>{label}</b>" for label in _part_labels(result.request)],
        len(PART.options),
    )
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


def _draw_point(found: PartsAtPoint, request: PartsRequest) -> None:
    values = (
        f"{label.lower()} **{value:.3g}**"
        for label, value in zip(_part_labels(request), found.parts, strict=True)
    )
    with st.container(border=True):
        st.markdown(f"At ({found.point[0]:.3g}, {found.point[1]:.3g}): {', '.join(values)}.")
        show(three_levels(found.members, request.data.class_names), "three levels")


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


def draw_sandbox(result: Sandbox, place: Place, remark: str = "") -> None:
    """`place` adds a member, and `remark` is about the first row of the table."""
    n_classes = result.request.n_classes
    picture, numbers = st.columns([2, 3])
    with picture:
        drawn = sandbox_figure(result.members, [f"class {c}" for c in range(n_classes)])
        show(drawn, "sandbox", lambda clicked: place(proba_at(clicked, n_classes)))
        reading_note(
            "Click to add a member. Dots are members, the shade is their credal set, and the "
            "diamond is their mean."
        )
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
    placed = request.placed

    def place(member: tuple[float, ...]) -> None:
        controls.keep(PLACED, (*placed, member)[-MAX_PLACED:])

    result = run_sandbox(request)
    draw_sandbox(result, place, result.ignorance_note() if with_remark else "")


def _sandbox_full(controls: Controls) -> None:
    heading("Sandbox", "place members by hand, and ask every measure")
    _sandbox_picture(controls, with_remark=True)


PAGE = Page(
    "second_order",
    picture=by_view(VIEW, maps=_maps_picture, priors=_priors_picture, sandbox=_sandbox_picture),
    full=by_view(VIEW, maps=_maps_full, priors=_priors_full, sandbox=_sandbox_full),
    defaults={"problem": "moons", "n_samples": 100, "resolution": 70},
)
