"""Checking stored decisions against the labels that arrived later. Nothing here loads a model."""
