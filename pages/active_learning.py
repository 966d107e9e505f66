"""A model that chooses its own labels, round by round, against labels chosen at random."""

from ppu_core.ui.pages.active_learning import PAGE

PAGE.open()
