"""F over the (θ, λ) plane of a one-feature problem: the map that SGD's paths are drawn on."""

import math
from dataclasses import dataclass

import numpy as np

from ...methods.smoothing.feasible import FeasibleSet
from ...methods.smoothing.objective import Objective, Optimum
from ...problem.checks import Array, number, whole_number
from ...problem.errors import InputError


@dataclass(frozen=True, eq=False, kw_only=True)
class Landscape:
    """A grid with a row for each of `lams` and a column for each of `thetas`.

    Attributes:
        values: F, which is ∞ at and below `infinite_below`.
        intercepts: The intercept at each θ. It keeps the optimum's prediction at the mean feature,
            so (thetas[j], intercepts[j], lams[i]) is the point to start a run from.
        infinite_below: The λ up to which F is infinite, at each θ. 0 where it never is.
        outline: The edge of the feasible set, as a closed loop of rows (θ, λ).
        feasible: That set, with its bounds `lam_min` and `lam_max`.
    """

    thetas: Array
    lams: Array
    values: Array
    intercepts: Array
    infinite_below: Array
    outline: Array
    feasible: FeasibleSet
    optimum: Optimum

    @property
    def gaps(self) -> Array:
        """(F − F*)/F*, which suits a logarithmic colour scale."""
        return self.values / self.optimum.value - 1


def objective_landscape(
    objective: Objective, span: tuple[float, float] | None = None, size: int = 64
) -> Landscape:
    """F on a `size` × `size` grid, with θ in `span` and λ from 0 to just above its upper bound."""
    if objective.problem.d != 1:
        raise InputError("problem", f"must have one feature, not {objective.problem.d}")
    space, feasible, optimum = objective.space, objective.feasible, objective.optimum
    size, best = whole_number("size", size, 2, 512), space.pack(*optimum.point)
    root = float(objective.problem.cost.metric.times_root(np.ones(1))[0])
    if span is None:
        typical = max(abs(best[0]), 0.5 / (float(space.features.std()) or 1.0))
        half = root * min(1.1 * feasible.radius, 3 * typical)
        span = (-half, half)
    low = number("span", span[0], -math.inf, ends="()")
    thetas = np.linspace(low, number("span", span[1], low, ends="()"), size)
    lams = 1.05 * feasible.lam_max * (np.arange(size) + 0.5) / size
    w, lam = np.meshgrid(thetas / root, lams)
    vectors = np.stack([w, np.full_like(w, best[1]), lam], axis=-1)

    left, right = np.clip(w[0, [0, -1]], -feasible.radius, feasible.radius)
    across = np.linspace(left, right, 129)
    floor = np.column_stack([root * across, feasible.least_lam(across**2)])
    top = np.column_stack([floor[[-1, 0], 0], np.full(2, feasible.lam_max)])
    return Landscape(
        thetas=thetas,
        lams=lams,
        values=objective.exact_values(vectors.reshape(-1, 3)).reshape(size, size),
        intercepts=space.in_user_units(vectors[0])[:, 1],
        infinite_below=space.tail * space.growth(vectors[0]),
        outline=np.vstack([floor, top, floor[:1]]),
        feasible=feasible,
        optimum=optimum,
    )
