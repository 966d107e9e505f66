"""The classifier for tables: several base models, stacked on held-out predictions."""
