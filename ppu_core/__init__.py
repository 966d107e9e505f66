"""Point prediction uncertainty."""
