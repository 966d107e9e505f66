"""Small maps side by side, across classifiers, ways of resampling, methods or problems."""

from ppu_core.ui.pages.compare import PAGE

PAGE.open()
