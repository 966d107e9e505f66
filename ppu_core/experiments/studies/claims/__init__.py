"""What a lesson's step claims, as numbers that are computed from its picture."""
