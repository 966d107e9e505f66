"""A step for someone who reads it alone, with its words and its answer in the sidebar."""

import streamlit as st

from ppu_core.experiments.studies.course.terms import all_terms
from ppu_core.ui.lessons.course import LECTURE, Course
from ppu_core.ui.lessons.parts import explained, numbers, picture, step_key


def show_reading(course: Course) -> None:
    with st.sidebar.container(gap="xsmall"):
        course.link.control(course.steps_of(course.place[0]), segmented=True)
        if course.timing:
            st.caption(course.timing)
    step, terms = course.step, course.terms
    with st.container(key="ppu-question", horizontal=True, vertical_alignment="center"):
        st.markdown(f"##### {step.ask}", anchors=False, width="stretch")
        area = st.container(width=220)
        with st.container(horizontal=True, width="content", gap="xsmall"):
            for key, label, by in (("back", "Back", -1), ("next", course.onward_label, 1)):
                st.button(
                    label, key, on_click=course.move, args=(by,), disabled=not course.can_move(by)
                )
            st.button("Lecture view", on_click=course.link.keep, args=(LECTURE, True))
    # A phone folds the sidebar away, so it gets the words and the answer under the question.
    answers = []
    for place, where in enumerate((st.sidebar.container(), st.container(key="ppu-phone-only"))):
        if terms.question:
            where.caption(explained(terms.question))
        answer = where.expander("Why?", key=f"why:{place}:{step_key(course)}", on_change="rerun")
        answer.markdown(step.explain)
        if terms.answer:
            answer.caption(explained(terms.answer))
        answers.append(answer)
    slots = [answer.empty() for answer in answers]
    _earlier_terms(course)
    is_revealed = any(answer.open for answer in answers)
    picture(course, area, is_revealed, _link_to_page)
    if step.claims and is_revealed:
        text = numbers(step)
        for slot in slots:
            slot.markdown(text)


def _earlier_terms(course: Course) -> None:
    """For someone who joins the course at this step, or has forgotten."""
    used, new = all_terms(course.step), course.terms
    if earlier := [t for t in used.question + used.answer if t not in new.question + new.answer]:
        st.sidebar.expander("Words from earlier steps").caption(explained(earlier))


def _link_to_page(address: str) -> None:
    st.sidebar.markdown(f":small[[Open this picture with all its controls](.{address})]")
