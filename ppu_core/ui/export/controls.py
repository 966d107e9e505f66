"""A step's one control, and the values of it that get a frame."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from ppu_core.base.declarations import Choice, Flag, Parameter, Several, Values
from ppu_core.experiments.studies.lessons import Step
from ppu_core.ui.controls.base import resolve
from ppu_core.ui.controls.preset import PresetControls
from ppu_core.ui.pages.catalogue import PAGES
from ppu_core.ui.widgets import slider_values

MAX_EVEN_STOPS = 16


@dataclass(frozen=True)
class Control:
    """Its `values` are spelled as in a link, and `opening` is the place of the step's own."""

    kind: str
    label: str
    values: list[str]
    labels: list[str]
    opening: int

    def keeping(self, values: Collection[str]) -> "Control":
        kept = [at for at, value in enumerate(self.values) if value in values]
        texts, labels = ([items[at] for at in kept] for items in (self.values, self.labels))
        return Control(self.kind, self.label, texts, labels, kept.index(self.opening))


@dataclass(frozen=True)
class Widget:
    """What a page asked to draw. `look` holds the options that it gave Streamlit."""

    parameter: Parameter
    value: Any
    look: Mapping[str, Any]

    def control(self, named: Iterable[str]) -> Control:
        """It always offers the opening value and the `named` ones. A long slider is thinned."""
        parameter = self.parameter
        needed = [self.value, *map(parameter.parse, named)]
        values: list[Any]
        if isinstance(parameter, Flag):
            kind, values = "switch", [False, True]
        elif stops := _stops(parameter, needed):
            kind, values = "slider", stops
        elif isinstance(parameter, Several):
            kind, values = "menu", [*((option,) for option in parameter.options), *needed]
        elif isinstance(parameter, Choice):
            kind, values = "menu", [*self.look.get("options", parameter.options), *needed]
        else:
            kind, values = "menu", needed
        show = self.look.get("format_func", parameter.show)
        options = {parameter.spell(value): show(value) for value in values}
        label = self.look.get("label", parameter.label)
        opening = list(options).index(parameter.spell(self.value))
        return Control(kind, label, list(options), list(options.values()), opening)


def _stops(parameter: Parameter, needed: list[Any]) -> list[Any]:
    if isinstance(parameter, Values):  # A typed list slides, if each picture has one number in it.
        if any(len(value) != 1 for value in needed):
            return []
        return [(stop,) for stop in _stops(parameter.of, [value[0] for value in needed])]
    if not (offered := slider_values(parameter, needed[0])):
        return []
    even = np.linspace(0, len(offered) - 1, MAX_EVEN_STOPS).round().astype(int)
    chosen = {*needed, *(offered[at] for at in even)}
    if chosen <= set(offered):
        return sorted(chosen, key=offered.index)
    return sorted(chosen, key=lambda value: -np.inf if isinstance(value, str) else value)


class RecordingControls(PresetControls):
    """The step's link with some changes. It draws no widget.

    It notes the step's `widget`, and all `parameters` that the page reads. Runs with one `name`
    share their maps' colour scales.
    """

    def __init__(self, name: str, step: Step, changes: Mapping[str, str]) -> None:
        self.widget: Widget | None = None
        self.parameters: dict[str, Parameter] = {}
        super().__init__(
            name,
            PAGES[step.page].defaults,
            step.query,
            only=step.control,
            area=st.container(),
            changed=changes,
            on_publish=lambda changes: None,
        )

    def control(self, what: str | Parameter, *, segmented: bool = False, **look: Any) -> Any:
        (key, parameter), value = resolve(what), self.value(what)
        if key == self._only:
            self.widget = Widget(parameter, value, look)
        return value

    def peek(self, what: str | Parameter) -> Any:
        key, self.parameters[key] = resolve(what)
        return super().peek(what)

    def _read_query(self) -> None:
        self._memory.adopt(self._preset | self._changed)
