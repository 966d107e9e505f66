"""The probability landscape of a toy problem, beside its uncertainty."""

from ppu_core.ui.pages.explore import PAGE

PAGE.open()
