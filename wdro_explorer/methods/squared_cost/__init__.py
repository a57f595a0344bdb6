"""Any smooth loss under a squared cost, where the inner supremum is a search along one line."""

from .risk import attained_worst_case, evaluate
from .routes import solve, solve_path

__all__ = ["attained_worst_case", "evaluate", "solve", "solve_path"]
