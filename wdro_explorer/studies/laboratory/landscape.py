"""F over the (θ, λ) plane: the map that SGD's paths are drawn on.

With several features the plane is the slice that holds θ = 0 and the optimum. Its axis is then the
signed steepness L along that direction, and other points are projected onto it.
"""

from dataclasses import dataclass

import numpy as np

from ...methods.smoothing.feasible import FeasibleSet
from ...methods.smoothing.objective import Objective, Optimum
from ...methods.squared_cost.frame import Point
from ...problem.checks import Array, whole_number
from ...problem.kinds import require_kind
from .slices import read_span


@dataclass(frozen=True, eq=False, kw_only=True)
class Landscape:
    """A grid with a row for each of `lams` and a column for each of `thetas`.

    Attributes:
        values: F, which is ∞ at and below `infinite_below`.
        intercepts: The intercept at each θ. It keeps the optimum's prediction at the mean feature.
        direction: The coefficients at 1 on the θ axis.
        projection: Takes coefficients to their place on that axis.
        infinite_below: The λ up to which F is infinite, at each θ. 0 where it never is.
        outline: The edge of the feasible set, as a closed loop of rows (θ, λ).
        feasible: That set, with its bounds `lam_min` and `lam_max`.
    """

    thetas: Array
    lams: Array
    values: Array
    intercepts: Array
    direction: Array
    projection: Array
    infinite_below: Array
    outline: Array
    feasible: FeasibleSet
    optimum: Optimum

    @property
    def gaps(self) -> Array:
        """(F − F*)/F*, which suits a logarithmic colour scale."""
        return self.values / self.optimum.value - 1

    def point_at(self, theta: float, lam: float) -> Point:
        """The point at this place on the map, to start a run from."""
        intercept = float(np.interp(theta, self.thetas, self.intercepts))
        return Point(theta * self.direction, intercept, lam)

    def place(self, point: Point) -> tuple[float, float]:
        return float(point.theta @ self.projection), point.lam


def objective_landscape(
    objective: Objective, span: tuple[float, float] | None = None, size: int = 64
) -> Landscape:
    """F on a `size` × `size` grid, with θ in `span` and λ from 0 to just above its upper bound."""
    require_kind("objective", objective, Objective)
    space, feasible, optimum = objective.space, objective.feasible, objective.optimum
    size, best = whole_number("size", size, 2, 512), space.pack(*optimum.point)
    unit, root = _axis(objective, best[:-2])
    if span is None:
        typical = max(
            abs(float(best[:-2] @ unit)), 0.5 / (float((space.features @ unit).std()) or 1.0)
        )
        half = root * min(1.1 * feasible.radius, 3 * typical)
        span = (-half, half)
    thetas = np.linspace(*read_span(span), size)
    lams = 1.05 * feasible.lam_max * (np.arange(size) + 0.5) / size
    w, lam = np.meshgrid(thetas / root, lams)
    vectors = np.dstack([w[..., None] * unit, np.full_like(w, best[-2]), lam])

    left, right = np.clip(w[0, [0, -1]], -feasible.radius, feasible.radius)
    across = np.linspace(left, right, 129)
    floor = np.column_stack([root * across, feasible.least_lam(across**2)])
    top = np.column_stack([floor[[-1, 0], 0], np.full(2, feasible.lam_max)])
    return Landscape(
        thetas=thetas,
        lams=lams,
        values=objective.exact_values(vectors.reshape(size**2, -1)).reshape(size, size),
        intercepts=space.in_user_units(vectors[0])[:, -2],
        direction=space.unpack(np.append(unit / root, [0, 1])).theta,
        projection=root * np.array([space.pack(e, 0, 1)[:-2] @ unit for e in np.eye(len(unit))]),
        infinite_below=space.tail * space.growth(vectors[0]),
        outline=np.vstack([floor, top, floor[:1]]),
        feasible=feasible,
        optimum=optimum,
    )


def _axis(objective: Objective, best: Array) -> tuple[Array, float]:
    """The slice's unit direction in the coordinates of `space`, and its length on the θ axis."""
    if len(best) == 1:
        return np.ones(1), float(objective.problem.cost.metric.times_root(np.ones(1))[0])
    towards = best if best.any() else np.ones_like(best)
    return towards / np.linalg.norm(towards), 1.0
