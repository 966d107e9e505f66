"""One network on rows that it never saw: its confidence, and its conformal sets."""
