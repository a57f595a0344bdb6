"""Linear models on unbounded space, whose worst-case loss has a closed form."""

from ..worst_case.attained import attained_worst_case
from .critical import critical_radius
from .referee import evaluate
from .routes import solve, solve_path

__all__ = ["attained_worst_case", "critical_radius", "evaluate", "solve", "solve_path"]
