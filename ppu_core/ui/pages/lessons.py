"""Guided lessons, each step another page with one control, and the index of figures."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ppu_core.base.declarations import Choice, Parameter
from ppu_core.base.errors import InputError
from ppu_core.experiments.engine.settings import PARAMETERS
from ppu_core.experiments.studies.claims.findings import Finding
from ppu_core.experiments.studies.lessons import INDEX, Lesson, Step, load_lessons, thesis_figures
from ppu_core.ui.controls.link import Link
from ppu_core.ui.controls.preset import PresetControls
from ppu_core.ui.pages.catalogue import PAGES
from ppu_core.ui.pages.claims import run_claims
from ppu_core.ui.running import SHARED_CACHE, progress_bar
from ppu_core.ui.text import heading, plain

Lessons = Mapping[str, Lesson]


class _Text(Parameter):
    """Checked by the page that the step shows."""

    def check(self, value: Any) -> str:
        return str(value)


def show_lessons(link: Link) -> None:
    lessons, faults = load_lessons()
    titles = {name: lesson.title for name, lesson in lessons.items()}
    titles[INDEX] = "Index of the thesis's figures"
    choice = Choice("lesson", "Lesson", next(iter(titles)), titles)
    with st.sidebar.container(gap="xsmall"):
        name = link.control(choice)
        for fault in faults:
            st.warning(plain(fault))
    if name == INDEX:
        link.publish()
        _index()
    else:
        _step(link, choice, lessons, name)


def _step_choice(name: str, lesson: Lesson) -> Choice:
    numbers = {number: str(number) for number in range(1, len(lesson.steps) + 1)}
    return Choice(f"{name}.step", "Step", 1, numbers)


def _back_and_next(link: Link, choice: Choice, lessons: Lessons, here: tuple[str, int]) -> None:
    order = [(name, n + 1) for name, lesson in lessons.items() for n in range(len(lesson.steps))]

    def go(place: int) -> None:
        name, number = order[place]
        link.keep(choice, name), link.keep(_step_choice(name, lessons[name]), number)

    place = order.index(here)
    onward = "Next lesson" if here[1] == len(lessons[here[0]].steps) else "Next"
    for key, label, to in (("back", "Back", place - 1), ("next", onward, place + 1)):
        st.button(label, key, on_click=go, args=(to,), disabled=not 0 <= to < len(order))


def _step(link: Link, choice: Choice, lessons: Lessons, name: str) -> None:
    with st.sidebar:
        number = link.control(_step_choice(name, lessons[name]), segmented=True)
    step, key = lessons[name].steps[number - 1], f"lessons:{name}:{number}"
    with st.container(key="ppu-question", horizontal=True, vertical_alignment="center"):
        st.markdown(f"##### {step.ask}", anchors=False, width="stretch")
        area = st.container(width=220)
        with st.container(horizontal=True, width="content", gap="xsmall"):
            _back_and_next(link, choice, lessons, (name, number))
    # A phone folds the sidebar away, so it gets the explanation under the question.
    answers = [
        where.expander("Why?", key=f"why:{place}:{key}", on_change="rerun")
        for place, where in enumerate((st.sidebar, st.container(key="ppu-phone-only")))
    ]
    for answer in answers:
        answer.markdown(step.explain)
    slots = [answer.empty() for answer in answers]
    _picture(link, step, key, area, f"{name}.{number}")
    # The numbers need other pictures than the one shown, so they wait until someone asks.
    if step.claims and any(answer.open for answer in answers):
        _show_claims(step, slots)


def _show_claims(step: Step, slots: list[DeltaGenerator]) -> None:
    try:
        with progress_bar("ppu-progress-claims") as progress:
            text = "\n\n".join(map(_stated, run_claims(step, SHARED_CACHE, progress)))
    except InputError as error:
        text = f"This step's numbers cannot be computed. {plain(error)}"
    for slot in slots:
        slot.markdown(text)


def _stated(finding: Finding) -> str:
    if not finding.broken:
        return finding.sentence
    expected = plain(" and ".join(finding.broken))
    return f"{finding.sentence} **That does not bear out the lesson**, which expects {expected}."


def _picture(link: Link, step: Step, key: str, area: DeltaGenerator, prefix: str) -> None:
    """The step's page with its one control in `area`.

    The lesson's link keeps that control under `prefix`, and beside it all that clicks changed.
    """
    if step.page not in PAGES:
        raise InputError(f"A lesson cannot show the page of the link {step.link}.")
    moved = _Text(prefix, "the control's value", "")
    clicked = _Text(f"{prefix}.state", "what was done to the picture", "")

    def publish(changes: dict[str, str]) -> None:
        link.keep(moved, changes.get(step.control, ""))
        link.keep(clicked, urlencode(_not_fixed(changes, step), safe=","))
        link.publish()
        address = step.address_with(changes)
        st.sidebar.markdown(f":small[[Open this picture with all its controls](.{address})]")

    changed = _not_fixed(dict(parse_qsl(link.value(clicked), keep_blank_values=True)), step)
    if value := link.value(moved):
        changed[step.control] = value
    page = PAGES[step.page]
    controls = PresetControls(
        key,
        page.defaults,
        step.query,
        only=step.control,
        area=area,
        changed=changed,
        on_publish=publish,
    )
    page.picture(controls)


def _not_fixed(values: Mapping[str, str], step: Step) -> dict[str, str]:
    """Without the control, and without the experiment's settings, which are the lesson's to fix."""
    return {k: v for k, v in values.items() if k != step.control and k not in PARAMETERS}


def _index() -> None:
    heading("The thesis's figures", "each link computes one afresh, and you can then change it")
    figures = thesis_figures()
    half = (len(figures) + 1) // 2
    for column, listed in zip(st.columns(2), (figures[:half], figures[half:]), strict=True):
        for figure in listed:
            entry = f"**{figure.number}** [{figure.title}](.{figure.link})"
            column.markdown(f"{entry}  \n:small[{plain(figure.caption)}]")
    st.caption(
        "Chenhao Zhang, *Point prediction uncertainty*, MSc thesis, TU Delft, 2025. Every network "
        "here has the thesis's layers and training. The samples are new, so details differ."
    )
