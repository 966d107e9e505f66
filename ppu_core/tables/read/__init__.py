"""From a file's bytes to a frame of its cells, as text."""
