"""Aleatoric and epistemic bands around a curve, beside the true ones."""

from ppu_core.ui.pages.regression import PAGE

PAGE.open()
