"""The table workflow: fit, score, decide, export."""
