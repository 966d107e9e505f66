"""Guided lessons, each step another page with one control, and the index of figures."""

import streamlit as st

from ppu_core.experiments.studies.lessons import INDEX, load_lessons, thesis_figures
from ppu_core.ui.controls.link import Link
from ppu_core.ui.lessons.course import LECTURE, Course
from ppu_core.ui.lessons.lecture import show_lecture
from ppu_core.ui.lessons.reading import show_reading
from ppu_core.ui.text import heading, plain


def show_lessons(link: Link) -> None:
    lessons, faults = load_lessons()
    course = Course(link, lessons)
    if link.peek(LECTURE) and link.peek(course.menu) != INDEX:
        show_lecture(course)
        return
    with st.sidebar.container(gap="xsmall"):
        name = link.control(course.menu)
        for fault in faults:
            st.warning(plain(fault))
    if name == INDEX:
        link.publish()
        _index()
    else:
        show_reading(course)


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
