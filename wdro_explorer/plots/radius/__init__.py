"""Figures along the radius ε. Each has a lasting `figure`, and `draw` replaces its data."""
