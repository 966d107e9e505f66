"""The manual's pictures, taken from the running product."""
