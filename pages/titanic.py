"""Hide a group of passengers from training, and see whether a method notices."""

from ppu_core.ui.pages.titanic import PAGE

PAGE.open()
