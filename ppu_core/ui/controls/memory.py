"""What a page remembers of one visitor between runs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

_PLACES = ("edits", "marks", "point")  # Coordinates, which mean nothing on another problem's map.


@dataclass
class Memory:
    """Per visitor and page. `texts` also keeps the values of controls that are hidden now.

    `held` is the slider that a hand rests on: its widget reports nothing until it is let go.
    `touches` counts the values that clicks and gestures have set. Those past `touches_published`
    are not in the address yet.
    `overruled` holds choices that do not apply now. The places in `texts` are on the map of
    `problem`, and `shelved` holds those of each problem that was shown before.
    """

    texts: dict[str, str] = field(default_factory=dict)
    drawn: dict[str, Any] = field(default_factory=dict)
    published: dict[str, str] = field(default_factory=dict)
    unchecked: set[str] = field(default_factory=set)
    held: str = ""
    touches: int = 0
    touches_published: int = 0
    overruled: dict[str, str] = field(default_factory=dict)
    problem: str | None = None
    shelved: dict[str, dict[str, str]] = field(default_factory=dict)

    def adopt(self, query: Mapping[str, str]) -> None:
        self._shelve()
        self.texts, self.drawn, self.unchecked = dict(query), {}, set(query)
        self.held = ""
        self.overruled, self.problem = {}, None

    def enter_problem(self, name: str, starting: Mapping[str, str]) -> None:
        """A problem that was not shown before takes its places from `starting`."""
        if self.problem not in (None, name):
            self._shelve()
            places = self.shelved.get(name, starting)
            for key in _PLACES:
                self.texts[key] = places.get(key, "")
                self.drawn.pop(key, None)
        self.problem = name

    def _shelve(self) -> None:
        if self.problem is not None:
            self.shelved[self.problem] = {key: self.texts.get(key, "") for key in _PLACES}
