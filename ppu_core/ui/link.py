"""Widgets whose values live in the URL.

Streamlit's own binding drops a broken value silently, omits defaults and stores display labels.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from ppu_core.base.declarations import Parameter, Values
from ppu_core.base.errors import InputError
from ppu_core.experiments.engine.settings import PARAMETERS, Settings
from ppu_core.ui.text import heading, plain
from ppu_core.ui.widgets import draw_widget, widget_state

_QUOTED_CHARACTERS = 40


@dataclass
class _Memory:
    """Per visitor and page. `texts` also keeps the values of controls that are hidden now."""

    texts: dict[str, str] = field(default_factory=dict)
    drawn: dict[str, Any] = field(default_factory=dict)
    published: dict[str, str] = field(default_factory=dict)
    unchecked: set[str] = field(default_factory=set)

    def adopt(self, query: Mapping[str, str]) -> None:
        self.texts, self.drawn, self.unchecked = dict(query), {}, set(query)


class Link:
    """Draw a page's controls with `control`, then call `publish`."""

    embedded = False

    def __init__(self, page: str, defaults: Mapping[str, Any] | None = None) -> None:
        self._page, self._defaults = page, defaults or {}
        self._memory: _Memory = st.session_state.setdefault(f"{page}:link", _Memory())
        self._values: dict[str, Any] = {}
        self._used: dict[str, str] = {}
        self._complaints: list[str] = []
        self._notices = st.empty()
        self._read_query()

    def _read_query(self) -> None:
        incoming = st.query_params.to_dict()
        # During quick moves the browser's URL lags behind, so a moved control wins over it.
        if incoming and incoming != self._memory.published and not self._control_moved():
            self._memory.adopt(incoming)
            self._memory.published = incoming

    @property
    def settings(self) -> Settings:
        """From the controls drawn so far."""
        values = {**self._defaults, **self._values}
        return Settings({key: value for key, value in values.items() if key in PARAMETERS})

    def control(self, what: str | Parameter, *, segmented: bool = False, **look: Any) -> Any:
        """Draw the widget for a parameter, or for a key of the settings, and give its value."""
        key, parameter = _resolve(what)
        widget, value = self._widget_key(key), self.peek(what)
        state = widget_state(parameter, value)
        if widget not in st.session_state or st.session_state[widget] != state:
            st.session_state[widget] = state
        draw_widget(
            parameter, value, segmented, {"key": widget, "help": parameter.help or None} | look
        )
        self._memory.drawn[key] = state
        return self.keep(what, value)

    def peek(self, what: str | Parameter) -> Any:
        """The current value, without drawing anything."""
        key, parameter = _resolve(what)
        default = self._defaults.get(key, parameter.default)
        state = st.session_state.get(self._widget_key(key))
        if key in self._memory.drawn and state not in (None, [], self._memory.drawn[key]):
            typed = isinstance(parameter, Values)
            self._memory.texts[key] = str(state) if typed else parameter.spell(state)
            self._memory.drawn[key] = state
            self._memory.unchecked.add(key)
        if key not in self._memory.texts:
            return default
        try:
            return parameter.parse(self._memory.texts[key])
        except InputError as error:
            text = self._memory.texts.pop(key)[:_QUOTED_CHARACTERS]
            # A choice that another control has since ruled out is nobody's mistake.
            if key in self._memory.unchecked:
                why = f" {str(error)[:200]}" if isinstance(parameter, Values) else ""
                usual = f", {shown}" if (shown := parameter.show(default)) else ""
                self._complaints.append(
                    f"{key} cannot be “{text}”, so it is back at its default{usual}.{why}"
                )
            return default

    def value(self, what: str | Parameter) -> Any:
        """A value that travels in the link but has no widget."""
        return self.keep(what, self.peek(what))

    def keep(self, what: str | Parameter, value: Any) -> Any:
        """Set a value. Also for callbacks, such as a click on a map."""
        key, parameter = _resolve(what)
        self._values[key] = value
        self._memory.unchecked.discard(key)
        self._used[key] = self._memory.texts[key] = parameter.spell(value)
        return value

    def publish(self) -> None:
        """Write every setting in use to the URL, and say which values in it were broken."""
        self._write_query()
        if self._complaints:
            self._notices.warning(plain(" ".join(self._complaints)))

    def heading(self, title: str, summary: str = "") -> None:
        if not self.embedded:
            heading(title, summary)

    def _write_query(self) -> None:
        query = {key: text for key, text in self._used.items() if text}
        self._memory.published = query
        if st.query_params.to_dict() != query:
            st.query_params.from_dict(query)

    def _widget_key(self, key: str) -> str:
        return f"{self._page}:{key}"

    def _control_moved(self) -> bool:
        drawn = self._memory.drawn.items()
        return any(st.session_state.get(self._widget_key(key), v) != v for key, v in drawn)


class PresetLink(Link):
    """For a page shown within another: its values come from `preset`, and one control shows.

    That control starts at `moved`, if given, and `on_publish` hears where it is now.
    """

    embedded = True

    def __init__(
        self,
        name: str,
        defaults: Mapping[str, Any],
        preset: Mapping[str, str],
        only: str,
        area: Any,
        *,
        moved: str,
        on_publish: Callable[[str], None],
    ) -> None:
        self._preset, self._only, self._area = dict(preset), only, area
        self._moved, self._on_publish = {only: moved} if moved else {}, on_publish
        super().__init__(name, defaults)

    def control(self, what: str | Parameter, *, segmented: bool = False, **look: Any) -> Any:
        if _resolve(what)[0] != self._only:
            return self.value(what)
        with self._area:
            return super().control(
                what, segmented=segmented, **look | {"label_visibility": "visible"}
            )

    def _read_query(self) -> None:
        if self._memory.published != self._preset:
            self._memory.adopt(self._preset | self._moved)
            self._memory.published = self._preset

    def _write_query(self) -> None:
        """The address belongs to the page around this one."""
        self._on_publish(self._used.get(self._only, ""))


def _resolve(what: str | Parameter) -> tuple[str, Parameter]:
    return (what, PARAMETERS[what]) if isinstance(what, str) else (what.name, what)
