"""The critical radius: the smallest ε at which the best θ is 0.

Where the constant model's loss has one slope, θ = 0 is optimal once the radius covers that slope.
Otherwise approach from below. A fit at a smaller ε is a direction in which to leave the constant
model; find the radius at which that direction stops paying, and fit again there.
"""

import numpy as np

from ...problem.fit import Fit
from ...problem.problem import Problem
from .constant import best_constant, can_vanish
from .referee import evaluate
from .solver import Solver

PRECISION = 1e-7
NUDGE = 1e-6
"""How far from the constant model towards a fit to step, to learn whether that direction pays."""


def critical_radius(problem: Problem) -> float | None:
    """None for regression with finite κ, where θ never reaches 0."""
    if not can_vanish(problem):
        return None
    solver = Solver(problem)
    if solver.scale.baseline <= solver.scale.rounding or problem.kappa == 0:
        return 0.0
    if problem.kappa == np.inf and problem.loss.curvature is not None:
        return solver.constant_budget**problem.power
    radius = 0.0
    # Each from cold, so that `solve` gives θ = 0 at the very radius that is returned.
    while (fit := Solver(problem).solve(radius)).theta.any():
        radius = _break_even(fit)
    return radius


def _break_even(fit: Fit) -> float:
    """A radius just past the one at which the fit's direction stops paying, found by bisection."""
    problem = fit.problem
    # No direction pays once the budget outweighs its mean effect on the scores.
    reach = np.abs(problem.X @ fit.theta + fit.intercept - best_constant(problem)).mean()
    low, high = problem.eps, problem.kappa / 2
    if high == np.inf:
        high = 2 * reach / fit.steepness
    high = max(high, low)
    while high - low > PRECISION * high + 1e-300:
        middle = (low + high) / 2
        low, high = (middle, high) if _pays(fit, middle) else (low, middle)
    return high * (1 + PRECISION)


def _pays(fit: Fit, eps: float) -> bool:
    problem = fit.problem.replace(eps=eps)
    level = best_constant(problem)
    constant = evaluate(problem, np.zeros(problem.d), level).value
    return any(
        evaluate(problem, step * fit.theta, level + step * (fit.intercept - level)).value
        < constant * (1 - 1e-14)
        for step in (NUDGE, 1.0)
    )
