"""Models of a number from one input, which split their uncertainty into two bands."""
