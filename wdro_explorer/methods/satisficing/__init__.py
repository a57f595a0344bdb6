"""Robust satisficing: name an acceptable loss T instead of a radius.

A model's fragility is the least k such that its expected loss is at most T + k·W(P, data) for every
distribution P. The satisficing model is the least fragile one.
"""

from .targets import Satisficing, satisfice

__all__ = ["Satisficing", "satisfice"]
