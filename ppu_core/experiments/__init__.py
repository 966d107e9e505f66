"""Settings in, frozen results out."""
