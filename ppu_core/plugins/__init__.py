"""A user's own classifiers, methods and problems, turned into declarations."""
