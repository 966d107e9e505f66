"""A step on a projector: the picture fills the screen, and the answer waits for Reveal."""

import streamlit as st

from ppu_core.base.paths import ASSETS
from ppu_core.ui.lessons.course import LECTURE, Course
from ppu_core.ui.lessons.parts import explained, numbers, picture, step_key
from ppu_core.ui.text import plain

_KEYS = (ASSETS / "live" / "keys.js").read_text(encoding="utf-8")
_REVEALED = "lecture:revealed"  # Not in the link, so that a link never gives an answer away.


def show_lecture(course: Course) -> None:
    (name, number), link = course.place, course.link
    # No widgets: under quick presses, a browser's old value of one would undo a move.
    link.value(LECTURE), link.value(course.menu), link.value(course.steps_of(name))
    lesson, step, terms = course.lessons[name], course.step, course.terms
    with st.container(key="ppu-lecture", gap="xsmall"):
        with st.container(key="ppu-question", horizontal=True, vertical_alignment="center"):
            st.markdown(f"##### {step.ask}", anchors=False, width="stretch")
            area = st.container(key="ppu-control", width=260)
        with st.container(key="ppu-stage", horizontal=True):
            screen = st.container(key="ppu-screen", gap="xsmall")
            slot = None
            if _is_revealed(course):
                with st.container(key="ppu-answer", gap="xsmall"):
                    st.markdown(step.explain)
                    if terms.answer:
                        st.caption(explained(terms.answer))
                    slot = st.container(key="ppu-numbers").empty()
        with st.container(key="ppu-terms"):
            if terms.question:
                st.markdown(explained(terms.question))
        with st.container(key="ppu-bar", horizontal=True, vertical_alignment="center"):
            where = [plain(course.menu.show(name)), f"Step {number} of {len(lesson.steps)}"]
            st.caption(" · ".join(filter(None, [*where, course.timing])), width="stretch")
            _buttons(course)
        st.components.v2.component("ppu_keys", js=_KEYS)(key="ppu-keys", data=step_key(course))
    with screen:
        picture(course, area, _is_revealed(course))
    if slot is not None and step.claims:
        slot.markdown(numbers(step))


def _is_revealed(course: Course) -> bool:
    return bool(st.session_state.get(_REVEALED) == course.place)


def _buttons(course: Course) -> None:
    """As in a deck with two slides for each step, so that Back undoes one press of the other."""

    def forward() -> None:
        if _is_revealed(course):
            course.move(1)
        else:
            st.session_state[_REVEALED] = course.place

    def back() -> None:
        if _is_revealed(course):
            del st.session_state[_REVEALED]
        elif course.can_move(-1):
            course.move(-1)
            st.session_state[_REVEALED] = course.place

    def leave() -> None:
        st.session_state.pop(_REVEALED, None)
        course.link.keep(LECTURE, False)

    revealed = _is_revealed(course)
    st.button("Exit", on_click=leave, type="tertiary")
    st.button("Back", "back", on_click=back, disabled=not (revealed or course.can_move(-1)))
    label, is_over = course.onward_label if revealed else "Reveal", not course.can_move(1)
    st.button(label, "next", on_click=forward, disabled=revealed and is_over, type="primary")
