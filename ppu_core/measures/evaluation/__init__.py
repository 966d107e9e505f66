"""How good a score or a probability is, measured against labels."""
