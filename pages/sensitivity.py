"""What a parameter does: a map per value, and summaries over seeds."""

from ppu_core.ui.pages.sensitivity import PAGE

PAGE.open()
