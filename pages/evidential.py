"""Evidential networks, trained here, beside the uncertainty that they claim to report."""

from ppu_core.ui.pages.evidential import PAGE

PAGE.open()
