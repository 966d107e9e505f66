"""What the visitor has chosen, and the widgets that keep it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from ppu_core.scoring.job import Job
from ppu_core.tables.cells import TEXT
from ppu_core.tables.schema.labels import Labels
from ppu_core.ui.text import plain
from ppu_core.ui.uploads import LASTING

NONE = "(none)"


@dataclass(frozen=True)
class Choices:
    """Widgets start from the job `start`, and start again when `prefix` changes.

    The prefix names the uploads that they are about. A widget in a tab is drawn after the report
    that depends on it, or not at all, so `value` reads it ahead.
    """

    prefix: str
    start: Job

    def key(self, name: str) -> str:
        return f"{self.prefix}:{name}"

    def widget(self, name: str) -> dict[str, Any]:
        """The keywords of a widget that lasts as long as the uploads do."""
        return {"key": self.key(name), **LASTING}

    def value(self, name: str, first: Any) -> Any:
        return st.session_state.get(self.key(name), first)

    def about(self, target: str) -> "Choices":
        """For what names a target's classes. Settings for another target say nothing of them."""
        start = self.start if target == self.start.target else Job(target)
        return Choices(self.key(target), start)

    def pick(self, label: str, name: str, options: Sequence[Any], first: Any, **look: Any) -> Any:
        index = options.index(first) if first in options else 0
        return st.selectbox(label, options, index, **self.widget(name), **look)

    def pick_or_none(
        self, label: str, name: str, options: Sequence[str], first: str | None, **look: Any
    ) -> str | None:
        picked = self.pick(label, name, [NONE, *options], first, **look)
        return None if picked == NONE else picked

    def pick_several(
        self, label: str, name: str, options: Sequence[str], first: Sequence[str], **look: Any
    ) -> list[str]:
        known = [option for option in first if option in options]
        return st.multiselect(label, options, known, **self.widget(name), **look)


class ClassNumbers:
    """A number for each of some classes, which start at `saved` or else at `default`.

    Up to `all_up_to` classes each get a box. Among more, the visitor picks those that need one.
    """

    def __init__(
        self,
        choices: Choices,
        name: str,
        labels: Labels,
        saved: Mapping[str, float],
        default: float,
        all_up_to: int = 0,
    ) -> None:
        self._choices, self._name, self._default = choices, name, default
        classes = [str(label) for label in labels.classes]
        codes: list[int] = (
            labels.match(pd.Series(list(saved), dtype=TEXT)).tolist() if saved else []
        )
        # A name that these labels lack is kept, for the library to match or to refuse.
        self.saved = {
            classes[code] if code >= 0 else given: number
            for code, (given, number) in zip(codes, saved.items(), strict=True)
        }
        self._classes = list(dict.fromkeys([*classes, *self.saved]))
        self._shows_all = len(self._classes) <= all_up_to

    def values(self) -> dict[str, float]:
        """Those of the classes that have a box."""
        return {name: self._choices.value(*self._box(name)) for name in self._shown()}

    def draw(self, picker_label: str, box_label: str, **look: Any) -> None:
        """`box_label` has {} for the class."""
        if not self._shows_all:
            self._choices.pick_several(picker_label, self._name, self._classes, list(self.saved))
        for name in self._shown():
            box, first = self._box(name)
            label = box_label.format(plain(name))
            st.number_input(label, value=first, format="%g", **self._choices.widget(box), **look)

    def _shown(self) -> list[str]:
        picked: list[str] = self._choices.value(self._name, list(self.saved))
        return self._classes if self._shows_all else picked

    def _box(self, name: str) -> tuple[str, float]:
        first = float(self.saved.get(name, self._default))
        return f"{self._name}:{self._classes.index(name)}", first
