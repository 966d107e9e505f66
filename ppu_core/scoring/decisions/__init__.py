"""From held-out evidence to a rule that accepts a row or sends it to review."""
