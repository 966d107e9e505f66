"""What the Second order page computes."""
