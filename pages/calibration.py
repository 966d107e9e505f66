"""Whether a network's confidence means what it says, and conformal sets on top of it."""

from ppu_core.ui.pages.calibration import PAGE

PAGE.open()
