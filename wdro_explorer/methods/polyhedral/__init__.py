"""Piecewise-affine losses on a box: walled models, portfolios and orders, by one programme."""

from .routes import attained_worst_case, evaluate, solve, solve_path

__all__ = ["attained_worst_case", "evaluate", "solve", "solve_path"]
