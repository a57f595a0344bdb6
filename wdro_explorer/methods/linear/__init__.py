"""Linear models on unbounded space, whose worst-case loss has a closed form."""

from ..worst_case.attained import attained_worst_case
from .routes import evaluate, solve, solve_path

__all__ = ["attained_worst_case", "evaluate", "solve", "solve_path"]
