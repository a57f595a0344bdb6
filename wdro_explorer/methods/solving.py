"""The entry points: solve a problem, solve it along a path of radii, or judge a given model."""

import math
from typing import Any

from numpy.typing import ArrayLike

from ..problem.checks import finite_array, number
from ..problem.errors import InputError
from ..problem.fit import Fit
from ..problem.path import RadiusPath
from ..problem.problem import Problem
from ..problem.progress import ProgressCallback, progress_callback
from ..problem.samples import in_order_of
from .formulation import formulation_of

SOLVERS = ("auto", "cvxpy")


def solve(problem: Any, *, solver: str = "auto", progress: ProgressCallback | None = None) -> Any:
    """The model with the least worst-case loss, and a lower bound that proves it.

    Args:
        problem: A `Problem`, `Portfolio` or `Newsvendor`.
        solver: "auto" tries the fast route first. "cvxpy" is the readable reference.
        progress: Called with a `Progress` as the solve advances. Raise `Cancelled` in it to stop.

    Raises:
        CertificationError: No route could close the gap between value and lower bound.
    """
    return formulation_of(problem).solve(problem, _known(solver), progress_callback(progress))


def solve_path(
    problem: Any,
    radii: ArrayLike,
    *,
    solver: str = "auto",
    progress: ProgressCallback | None = None,
) -> RadiusPath[Any]:
    """`solve` at each of `radii` in place of `problem.eps`, sharing the work between them."""
    grid = finite_array("radii", radii)
    if grid.ndim != 1 or grid.size == 0 or grid.min() < 0:
        raise InputError("radii", "must be a flat list of one or more numbers, none negative")
    report = progress_callback(progress)
    return formulation_of(problem).solve_path(problem, grid, _known(solver), report)


def evaluate(problem: Problem, theta: ArrayLike, intercept: ArrayLike = 0.0) -> Fit:
    """The worst-case loss of a model fitted elsewhere. The result serves wherever a fit does."""
    formulation = formulation_of(problem)
    coefficients = finite_array("theta", in_order_of(problem.feature_names, theta))
    constant = finite_array("intercept", intercept)
    if coefficients.size != problem.d or coefficients.squeeze().ndim > 1:
        raise InputError(
            "theta", f"must hold {problem.d} coefficients, not shape {coefficients.shape}"
        )
    offset = number("intercept", constant.item() if constant.size == 1 else intercept, -math.inf)
    return formulation.evaluate(problem, coefficients.ravel(), offset)


def _known(solver: str) -> str:
    if not isinstance(solver, str) or solver not in SOLVERS:
        raise InputError("solver", f"must be one of {SOLVERS}, not {solver!r}")
    return solver
