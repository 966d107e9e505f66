"""Errors, declarations, progress and other pieces that every layer uses."""
