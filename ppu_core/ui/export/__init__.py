"""Lessons as one HTML file. The app's own pages make every frame, and `assets/export/` shows it."""
