"""Entropic smoothing: the supremum in F replaced by a soft maximum over a reference measure π₀."""

from .objective import Evaluation, Objective

__all__ = ["Evaluation", "Objective"]
