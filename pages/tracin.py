"""TracIn close up: per assumed label, against its threshold, and step by step at one point."""

from ppu_core.ui.pages.tracin import PAGE

PAGE.open()
