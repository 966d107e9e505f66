"""Figures for a paper: any scene or chart, laid out at a journal's column width."""
