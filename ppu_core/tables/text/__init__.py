"""Free text: finding it, and turning it into a few numeric features."""
