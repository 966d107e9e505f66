"""Scoring a file of any size: a first pass settles what needs all rows, and a second scores."""
