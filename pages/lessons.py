"""Guided lessons, each step another page with one control, and the index of figures."""

import importlib.util

import streamlit as st

from ppu_core.base.declarations import Choice
from ppu_core.experiments.presets import Lesson, load_lessons, thesis_figures
from ppu_core.ui.link import Link, PresetLink
from ppu_core.ui.text import heading, plain

INDEX = "figures"


def draw(link: Link) -> None:
    lessons, faults = load_lessons()
    titles = {name: lesson.title for name, lesson in lessons.items()}
    titles[INDEX] = "Index of the thesis's figures"
    with st.sidebar.container(gap="xsmall"):
        name = link.control(Choice("lesson", "Lesson", next(iter(titles)), titles))
        for fault in faults:
            st.warning(plain(fault))
    if name == INDEX:
        link.publish()
        _index()
    else:
        _step(link, name, lessons[name])


def _step(link: Link, name: str, lesson: Lesson) -> None:
    numbers = {number: str(number) for number in range(1, len(lesson.steps) + 1)}
    with st.sidebar:
        number = link.control(Choice(f"{name}.step", "Step", 1, numbers), segmented=True)
        area = st.container(border=True)
    link.publish()
    step, key = lesson.steps[number - 1], f"lessons:{name}:{number}"
    st.markdown(f"##### {step.ask}", anchors=False)
    with st.sidebar.expander("Why?", key=f"{key}:why"):
        st.markdown(step.explain)
    st.sidebar.markdown(f":small[[Open this picture with all its controls](.{step.address})]")

    spec = importlib.util.spec_from_file_location(step.page, step.script)
    assert spec is not None
    assert spec.loader is not None
    page = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(page)
    page.draw(PresetLink(key, page.DEFAULTS, step.query, step.control, area))


def _index() -> None:
    heading("The thesis's figures", "each link computes one afresh, and you can then change it")
    figures = thesis_figures()
    half = (len(figures) + 1) // 2
    for column, own in zip(st.columns(2), (figures[:half], figures[half:]), strict=True):
        column.markdown("  \n".join(f"**{f.number}** [{f.title}](.{f.link})" for f in own))
    st.caption("Chenhao Zhang, *Point prediction uncertainty*, MSc thesis, TU Delft, 2025.")


if __name__ == "__main__":
    draw(Link("lessons"))
