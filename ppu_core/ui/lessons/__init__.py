"""Showing a lesson's step: its place in the course, its parts, and its two layouts."""
