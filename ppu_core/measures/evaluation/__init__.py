"""How good a score or a probability is, judged against labels."""
