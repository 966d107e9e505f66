"""What a page declares."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from ppu_core.base.declarations import Choice
from ppu_core.ui.controls.base import Controls
from ppu_core.ui.controls.link import Link
from ppu_core.ui.saving.sources import with_source

Show = Callable[[Controls], None]
"""Reads the controls, runs the studies and draws their results."""


@dataclass(frozen=True)
class Page:
    """`picture` is what a lesson shows. `full` is that picture with a heading and any extras.

    `defaults` are the settings whose default differs on this page.
    """

    name: str
    picture: Show
    full: Show
    defaults: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for part in ("picture", "full"):  # So that every chart's caption has the page's settings.
            object.__setattr__(self, part, with_source(self.name, getattr(self, part)))

    def open(self) -> None:
        """Show the full page, with its controls kept in the address bar."""
        self.full(Link(self.name, self.defaults))


def by_view(view: Choice, **shows: Show) -> Show:
    """Offer the choice of view at the top of the sidebar, and show the chosen one."""

    def show(controls: Controls) -> None:
        with st.sidebar:
            name = controls.control(view, segmented=True, label_visibility="collapsed")
        shows[name](controls)

    return show
