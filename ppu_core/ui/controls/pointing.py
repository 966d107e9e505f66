"""Choosing a place on a map: in the link, and from the keyboard."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from ppu_core.base.declarations import Parameter, split_numbers
from ppu_core.base.errors import InputError
from ppu_core.experiments.engine.grids import FARTHEST
from ppu_core.experiments.engine.requests import Point
from ppu_core.ui.controls.base import Controls
from ppu_core.ui.text import plain


class _Place(Parameter):
    def check(self, value: Any) -> Point | None:
        try:
            x, y = map(float, split_numbers(value))
        except ValueError:
            x = y = float("nan")
        if value and not (abs(x) < FARTHEST and abs(y) < FARTHEST):
            raise InputError("A point is two numbers with a comma between them, such as 0.5, -1.")
        return (x, y) if value else None

    def spell(self, value: Point | None) -> str:
        return "" if value is None else "{:.12g},{:.12g}".format(*value)


POINT = _Place("point", "the inspected point", None)

OnClick = Callable[[Point], object]


def point_setter(controls: Controls) -> OnClick:
    """What a click on a map does when it chooses the point to inspect."""
    return partial(controls.keep, POINT)


def click_prompt(sentence: str) -> None:
    st.info(sentence, icon=":material/ads_click:")


def typed_entry(label: str, example: str, enter: Callable[[str], object]) -> None:
    """A box that does what a click on a chart does, and then empties."""

    def entered() -> None:
        text, st.session_state["entry"] = st.session_state["entry"].strip(), ""
        try:
            if text:
                enter(text)
        except InputError as error:
            st.toast(plain(error), icon=":material/error:")

    st.text_input(label, key="entry", on_change=entered, placeholder=example, width=150)


def point_entry(on_click: OnClick) -> None:
    def enter(text: str) -> None:
        if point := POINT.parse(text):
            on_click(point)

    typed_entry("Or type a point", "x, y", enter)
