"""Figures: a result goes in and a picture comes out."""
