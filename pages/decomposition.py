"""Expected loss as noise + variance + bias: exactly on a toy problem, and as a Jensen gap."""

from ppu_core.ui.pages.decomposition import PAGE

PAGE.open()
