"""A grid of radii that spans a problem's whole story, from the ordinary fit to the constant one."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...methods.solving import solve_path
from ...problem.checks import Array, finite_array, whole_number
from ...problem.errors import InputError
from ...problem.kinds import require_kind
from ...problem.metric import spreads
from ...problem.problem import Problem
from ..kernels import Kernel, kernel_features
from .splits import require_problem

NEGLIGIBLE = 1e-3
"""Moving the data by this share of a feature's spread leaves the fit all but ordinary."""
OVERSHOOT = 1.5
"""The grid ends this far past the critical radius, which differs a little from fold to fold."""


def default_radii(problem: Any, count: int = 30, *, kernel: Kernel | None = None) -> Array:
    """`count` positive radii, evenly spaced on a log axis, in the units of the problem's cost."""
    problem, count = require_problem(problem), whole_number("count", count, 2)
    if kernel is not None:
        problem = kernel_features(problem, kernel).lift(problem)
    is_model = isinstance(problem, Problem)
    features = problem.cost.metric.times_root(problem.X) if is_model else problem.X
    power = problem.power if is_model else 1
    widths = np.atleast_1d((features - features[0]).std(axis=0))
    widths = widths[widths > 0] if widths.any() else np.ones(1)
    reach = float(widths.sum()) ** power
    critical = solve_path(problem, [reach]).critical_radius
    top = OVERSHOOT * critical if critical and critical < math.inf else reach
    bottom = NEGLIGIBLE**power * min(top, float(widths.min()) ** power)
    return frozen(np.geomspace(bottom, top, count))


def read_radii(problem: Any, radii: ArrayLike | int, kernel: Kernel | None) -> Array:
    """The given radii in rising order, or that many default ones."""
    require_kind("kernel", kernel, Kernel | None, "a wx.Kernel")
    if isinstance(radii, int | np.integer):
        return default_radii(problem, whole_number("radii", radii, 2), kernel=kernel)
    grid = finite_array("radii", radii)
    if grid.ndim != 1 or grid.size == 0 or grid.min() < 0:
        raise InputError("radii", "must be a count, or a flat list of numbers, none negative")
    return frozen(np.unique(grid))


def typical_spread(problem: Problem) -> float:
    """A feature's standard deviation as the ground cost weighs it, on average."""
    return float(spreads(problem.cost.metric.times_root(problem.X)).mean())


def natural_kappa(problem: Problem, times: float = 1.0) -> float:
    """A flip, or one standard deviation of the target, priced like one of a typical feature."""
    target = 1.0 if problem.loss.classifies else float(spreads(problem.targets[:, None])[0])
    return float(f"{times * (typical_spread(problem) / target) ** problem.power:.2g}")


def candidate_kappas(problem: Problem) -> list[float]:
    """Prices around that of moving a typical feature by its spread, and ∞."""
    return [*(natural_kappa(problem, times) for times in (0.3, 1, 3, 10)), np.inf]


def frozen(values: ArrayLike) -> Any:
    array = np.array(values)
    array.flags.writeable = False
    return array
