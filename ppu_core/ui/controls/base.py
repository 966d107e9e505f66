"""What a page's functions read their values from."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from ppu_core.base.declarations import Parameter, Values
from ppu_core.base.errors import InputError
from ppu_core.experiments.engine.settings import PARAMETERS, Settings
from ppu_core.ui.controls import complaints
from ppu_core.ui.controls.memory import Memory
from ppu_core.ui.text import plain
from ppu_core.ui.widgets import draw_widget, slider_values, widget_state

_TOOLS = {"mode", "add", "label"}  # What a click will do, which changes no map.


@dataclass(frozen=True)
class Slider:
    """A slider on the page. `position` is the place of its value among its `values`."""

    key: str
    parameter: Parameter
    widget: str
    values: tuple[Any, ...]
    position: float

    @classmethod
    def at(
        cls, key: str, parameter: Parameter, widget: str, values: list[Any], value: Any
    ) -> "Slider":
        # A link may hold a value between two steps.
        place = (
            values.index(value) if value in values else np.interp(value, values, range(len(values)))
        )
        return cls(key, parameter, widget, tuple(values), float(place))


class Controls(ABC):
    """Draw a page's controls with `control`, then call `publish`.

    `Link` draws them all and keeps them in the URL. `PresetControls` draws just one, for a lesson.
    """

    withholds_result = False
    """Whether a lesson has yet to give its answer, which a picture should then not give away."""

    def __init__(self, page: str, defaults: Mapping[str, Any] | None = None) -> None:
        self._page, self._defaults = page, defaults or {}
        self._memory: Memory = st.session_state.setdefault(f"{page}:link", Memory())
        self._values: dict[str, Any] = {}
        self._used: dict[str, str] = {}
        self._complaints: list[str] = []
        self._is_published, self._touches = False, self._memory.touches
        self.sliders: dict[str, Slider] = {}
        self.used: dict[str, tuple[Parameter, Any]] = {}
        self._notices = st.empty()
        self._read_query()
        self._memory.texts |= self._memory.overruled
        self._memory.overruled = {}

    @property
    def page(self) -> str:
        return self._page

    @property
    def choices(self) -> dict[str, str]:
        """What the widgets other than sliders and tools hold, as a link spells it."""
        drawn = self._memory.drawn.keys() - self.sliders.keys() - _TOOLS
        return {key: text for key, text in self._used.items() if key in drawn}

    @property
    def settings(self) -> Settings:
        """From the controls drawn so far."""
        values = {**self._defaults, **self._values}
        return Settings({key: value for key, value in values.items() if key in PARAMETERS})

    def control(self, what: str | Parameter, *, segmented: bool = False, **look: Any) -> Any:
        """Draw the widget for a parameter, or for a key of the settings, and give its value."""
        key, parameter = resolve(what)
        widget, value = self._widget_key(key), self.peek(what)
        # Setting a widget that is under the hand could undo where it is let go.
        is_held = self._memory.held == key and widget in st.session_state
        shown = self._memory.drawn.get(key, value) if is_held else value
        state = widget_state(parameter, shown)
        if widget not in st.session_state or st.session_state[widget] != state:
            st.session_state[widget] = state
        draw_widget(
            parameter, shown, segmented, {"key": widget, "help": parameter.help or None} | look
        )
        self._memory.drawn[key] = state
        if values := slider_values(parameter, shown):
            self.sliders[key] = Slider.at(key, parameter, widget, values, value)
        return self.keep(what, value)

    def rest_on(self, slider: Slider, value: Any) -> None:
        """For a gesture: use the value at which a hand has come to rest."""
        self._memory.texts[slider.key] = slider.parameter.spell(value)
        self._memory.held = "" if value == self._memory.drawn.get(slider.key) else slider.key
        self._memory.touches += 1

    def peek(self, what: str | Parameter) -> Any:
        """The current value, without drawing anything."""
        key, parameter = resolve(what)
        default = self._defaults.get(key, parameter.default)
        state = st.session_state.get(self._widget_key(key))
        if key in self._memory.drawn and state not in (None, [], self._memory.drawn[key]):
            if isinstance(parameter, Values):
                before = parameter.parse(self._memory.texts.get(key, parameter.spell(default)))
                self._take_list(key, parameter, str(state), before)
            else:
                self._memory.texts[key] = parameter.spell(state)
            self._memory.drawn[key], self._memory.held = state, ""
            self._memory.unchecked.add(key)
        if key not in self._memory.texts:
            return default
        if isinstance(parameter, Values):
            return self._take_list(key, parameter, self._memory.texts[key], default)
        try:
            return parameter.parse(self._memory.texts[key])
        except InputError:
            text = self._memory.texts.pop(key)
            # A choice that another control has since ruled out is nobody's mistake.
            if key in self._memory.unchecked:
                self._complaints.append(complaints.broken_value(key, text, parameter, default))
            return default

    def is_given(self, key: str, text: str | None = None) -> bool:
        """Whether the link or the visitor has set this key, to `text` if there is one."""
        return key in self._memory.texts and text in (None, self._memory.texts[key])

    def value(self, what: str | Parameter) -> Any:
        """A value that travels in the link but has no widget."""
        key, parameter = resolve(what)
        value = self._use(what, self.peek(what))
        # A run that is being replaced must not write over what a newer gesture has just set.
        self._memory.texts.setdefault(key, parameter.spell(value))
        return value

    def keep(self, what: str | Parameter, value: Any) -> Any:
        """Set a value. Also for callbacks, such as a click on a map."""
        key, parameter = resolve(what)
        self._memory.texts[key] = parameter.spell(value)
        self._memory.touches += self._is_published
        return self._use(what, value)

    def overrule(self, what: str | Parameter, value: Any) -> None:
        """Set a value for this run only. The next run starts from the visitor's choice again."""
        key, parameter = resolve(what)
        self._memory.overruled[key] = parameter.spell(self.peek(what))
        self.keep(what, value)

    def enter_problem(self, name: str) -> None:
        """Swap in the edits, marks and inspected point of this problem. Call before reading them.

        Those that came in a link belong to the first problem that is entered.
        """
        self._memory.enter_problem(name, self._starting_texts())

    def release_defaults(self, *parameters: Parameter) -> None:
        """For a callback: let each that is at its default follow the default that it gets next."""
        for parameter in parameters:
            if self._memory.texts.get(parameter.name) == parameter.spell(parameter.default):
                del self._memory.texts[parameter.name]
                self._memory.drawn.pop(parameter.name, None)

    def publish(self) -> None:
        """Hand on every value in use, and say which of the given ones were broken."""
        self._write_query()
        self._is_published, self._memory.touches_published = True, self._touches
        if self._complaints:
            self._notices.warning(plain(" ".join(self._complaints)))

    @abstractmethod
    def folded_area(self, label: str) -> AbstractContextManager[Any]:
        """A place in the sidebar for the controls that are seldom needed."""

    @abstractmethod
    def group_label(self, label: str, explanation: str) -> None:
        """Name the controls that follow."""

    @abstractmethod
    def locked_choice(self, label: str, shown: str) -> None:
        """Stand in for a menu whose value another control has decided."""

    @abstractmethod
    def note(self, sentence: str) -> None:
        """Explain the control above."""

    @abstractmethod
    def _read_query(self) -> None:
        """Take up the values that the page was opened with."""

    @abstractmethod
    def _write_query(self) -> None:
        """Hand on the values in use."""

    def _take_list(self, key: str, parameter: Values, text: str, fallback: Any) -> Any:
        """Keep a list's good items and name the others. With no good item, keep `fallback`."""
        values, rejected = parameter.parse_each(text)
        self._complaints += complaints.rejected_items(parameter, rejected)
        if not values and (rejected or parameter.default):
            values = fallback
            if values:
                self._complaints.append(complaints.emptied_list(parameter, values))
        self._memory.texts[key] = parameter.spell(values)
        return values

    def _starting_texts(self) -> Mapping[str, str]:
        """What a problem starts with when it is first entered."""
        return {}

    def _use(self, what: str | Parameter, value: Any) -> Any:
        """Count a value among this run's settings, and in its link."""
        key, parameter = resolve(what)
        self._values[key], self._used[key] = value, parameter.spell(value)
        self.used[key] = parameter, value
        self._memory.unchecked.discard(key)
        return value

    def _widget_key(self, key: str) -> str:
        return f"{self._page}:{key}"


def resolve(what: str | Parameter) -> tuple[str, Parameter]:
    """The key and the declaration of a setting or of a page's parameter."""
    return (what, PARAMETERS[what]) if isinstance(what, str) else (what.name, what)
