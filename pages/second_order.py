"""Total, aleatoric and epistemic uncertainty, by every family of measures."""

from ppu_core.ui.pages.second_order import PAGE

PAGE.open()
