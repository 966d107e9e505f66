"""A report as columns, sentences and files."""
