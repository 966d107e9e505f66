"""Guided lessons, each step another page with one control, and the index of figures."""

from ppu_core.ui.controls.link import Link
from ppu_core.ui.pages.lessons import show_lessons

show_lessons(Link("lessons"))
