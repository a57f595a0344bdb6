"""What each method is called, and its colour."""

from .. import style

TITLES = {"fixed": "fixed β", "vanishing": "vanishing β", "guided": "guided"}
COLOURS = {"fixed": style.ACCENT, "vanishing": style.NEGATIVE, "guided": style.ROBUST}
