"""Satisficing as a picture: the optimal worst-case loss, and the tangent to it from (0, T)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..methods.satisficing import Satisficing, satisfice
from ..methods.solving import solve, solve_path
from ..problem.checks import Array
from ..problem.errors import InputError
from ..problem.problem import Problem
from ..problem.progress import ProgressCallback
from .settings import Settings, plain_message

POINTS = 41
FALLBACK_SLACK = 0.3
ZOOM = 4


@dataclass(frozen=True, eq=False, kw_only=True)
class Tangency:
    """`values` is the optimal worst-case loss at `radii`, which include the touching point.

    Attributes:
        result: None if the target cannot be reached. `remark` then says which can be.
        remark: Also set if τ meant nothing, and another target was taken.
    """

    radii: Array
    values: Array
    target: float
    best_loss: float
    constant_loss: float
    result: Satisficing | None
    remark: str


def find_tangency(
    problem: Problem,
    tau: float | None = None,
    target: float | None = None,
    *,
    memory: Settings | None = None,
    progress: ProgressCallback | None = None,
) -> Tangency:
    """With neither `tau` nor `target`, T lies part of the way to a constant model's loss.

    A `memory` keeps the curve from one target to the next.
    """
    derive: Callable[..., Any] = (memory or Settings()).derive
    meet = partial(satisfice, progress=progress)
    usual = derive("usual_target", partial(meet, slack=FALLBACK_SLACK), problem)
    result, goal, remark = usual, usual.target, ""
    if tau is not None and usual.best_loss <= 1e-6 * usual.constant_loss:
        remark = (
            f"The best loss is 0, so τ means nothing: T is {FALLBACK_SLACK:.0%} of a constant "
            "model's loss."
        )
    elif (asked := target if tau is None else tau * usual.best_loss) is not None:
        try:
            result = meet(problem, tau, target=target)
            goal = result.target
        except InputError as refusal:
            result, goal, remark = None, asked, plain_message(refusal)
    touch = result.radius if result and 0 < result.radius < math.inf else None
    critical = derive("critical", _critical_radius, problem)
    end = _axis_end(critical, touch or usual.radius)
    radii, values = derive("curve", partial(_curve, progress=progress), problem, end)
    if touch is not None:
        place = np.searchsorted(radii, touch)
        radii = np.insert(radii, place, touch)
        values = np.insert(values, place, solve(problem.replace(eps=touch)).value)
    return Tangency(
        radii=radii,
        values=values,
        target=goal,
        best_loss=usual.best_loss,
        constant_loss=usual.constant_loss,
        result=result,
        remark=remark,
    )


def _critical_radius(problem: Problem) -> float | None:
    return solve_path(problem, [0.0]).critical_radius


def _axis_end(critical: float | None, touch: float) -> float:
    """It moves in big steps, so that a drag turns the tangent and leaves the curve still."""
    end = 1.2 * critical if critical and critical < math.inf else None
    if not 0 < touch < math.inf:
        return end or 1.0
    if end is None or touch > end:
        return float(ZOOM ** math.ceil(math.log(1.5 * touch, ZOOM)))
    return float(end / ZOOM ** max(math.floor(math.log(end / touch, ZOOM)) - 1, 0))


def _curve(problem: Problem, end: float, progress: ProgressCallback | None) -> tuple[Array, Array]:
    radii = end * np.linspace(0, 1, POINTS) ** 2  # it bends most near 0
    return radii, solve_path(problem, radii, progress=progress).values
