"""Uncertainty formulas, one family per file."""
