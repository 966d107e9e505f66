"""Toy problems, Titanic and users' tables."""
