"""Judging a model that was fitted elsewhere."""
