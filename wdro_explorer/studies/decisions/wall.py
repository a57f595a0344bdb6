"""What a wall around the data takes from the adversary."""

import math
from dataclasses import dataclass
from typing import Any

from ...methods.solving import evaluate, solve
from ...methods.worst_case.recovery import worst_distribution
from ...problem.ball import Ball
from ...problem.checks import Array, number
from ...problem.kinds import require_kind
from ...problem.metric import spreads


@dataclass(frozen=True, kw_only=True)
class WallEffect:
    """`binds` says whether the wall lowers the value by more than the solver's tolerance.

    Attributes:
        mass_on_wall: The probability that the worst case pushes up against the wall.
    """

    binds: bool
    value: float
    unbounded_value: float
    mass_on_wall: float


def wall_around(problem: Any, margin: float) -> tuple[Array, Array]:
    """A `support` that lies `margin` standard deviations outside the data in every feature."""
    require_kind("problem", problem, Ball, "a Problem, Portfolio or Newsvendor")
    clearance = number("margin", margin, 0, math.inf, "[]") * spreads(problem.X)
    return problem.X.min(axis=0) - clearance, problem.X.max(axis=0) + clearance


def wall_effect(fit: Any) -> WallEffect:
    """Compare a fit with what it would be with no wall: solved again, unless it was only judged."""
    features, _, weight, sources = worst_distribution(fit).atoms
    problem, unwalled = fit.problem, fit.problem.replace(support=None)
    if fit.lower_bound is None:
        unbounded = evaluate(unwalled, fit.theta, getattr(fit, "intercept", 0.0))
    else:
        unbounded = solve(unwalled)
    moved = features != problem.X[sources]
    stopped = moved & (problem.support is not None and problem.support.touches(features))
    noise = 1e-5 * abs(unbounded.value) + 2 * (unbounded.gap or 0.0)
    return WallEffect(
        binds=bool(unbounded.value - fit.value > noise),
        value=fit.value,
        unbounded_value=unbounded.value,
        mass_on_wall=float(weight @ stopped.any(axis=1)),
    )
