"""A fitted model as one file, which holds data and no code."""
