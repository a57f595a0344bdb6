"""What a wall around the data takes from the adversary."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...methods.solving import evaluate, solve
from ...methods.worst_case.recovery import worst_distribution
from ...problem.ball import Ball
from ...problem.checks import Array, finite_array, number
from ...problem.errors import InputError
from ...problem.kinds import require_kind
from ...problem.metric import spreads
from ...problem.progress import Progress, ProgressCallback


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


@dataclass(frozen=True, eq=False, kw_only=True)
class WallSweep:
    """The optimal value with the wall at each of `margins`, and with no wall."""

    margins: Array = field(repr=False)
    values: Array = field(repr=False)
    unbounded_value: float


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


def sweep_wall(
    problem: Any, margins: ArrayLike, *, progress: ProgressCallback | None = None
) -> WallSweep:
    """Solve with `wall_around` at each margin, in place of the problem's own support."""
    grid = finite_array("margins", margins)
    if grid.ndim != 1:
        raise InputError("margins", "must be a flat list of numbers")
    values = []
    for margin in grid:
        values.append(solve(problem.replace(support=wall_around(problem, margin))).value)
        if progress:
            progress(Progress(len(values), len(grid)))
    unbounded = solve(problem.replace(support=None)).value
    return WallSweep(margins=grid, values=np.array(values), unbounded_value=unbounded)
