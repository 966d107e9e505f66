"""Classifiers and ensembles of them."""
