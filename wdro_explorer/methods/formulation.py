"""Which exact method serves which problem."""

from importlib import import_module
from typing import Any

from ..problem.errors import InputError
from ..problem.losses import EXACT_LOSSES
from ..problem.problem import Problem
from ..problem.risk import has_closed_form


def formulation_of(problem: Any) -> Any:
    """The package that handles `problem`, imported only now because some are slow to load.

    Each offers `solve`, `solve_path`, `evaluate` and `attained_worst_case`.
    """
    return import_module(f"{__package__}.{_package_name(problem)}")


def _package_name(problem: Any) -> str:
    if not hasattr(problem, "cost"):
        raise InputError(
            "problem", f"must be a Problem, Portfolio or Newsvendor, not {type(problem).__name__}"
        )
    if not isinstance(problem, Problem) or problem.support is not None:
        return "polyhedral"
    if has_closed_form(problem):
        return "linear"
    if problem.power == 2 and not getattr(problem.loss, "pieces", ()):
        return "squared_cost"
    exact = ", ".join(
        f"{name} with power={loss.natural_power}" for name, loss in EXACT_LOSSES.items()
    )
    raise InputError(
        "power",
        f"{problem.power} has no exact method with {problem.loss.name} loss. "
        f"These have one: {exact}, and logistic with power=2",
    )
