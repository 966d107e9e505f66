"""Maps that follow the hand. Python computes them, and `assets/live/` paints them."""
