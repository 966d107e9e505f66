"""Saving any chart as a figure for a paper, and drawing that figure again from its link."""
