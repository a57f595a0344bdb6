"""Writing each kind of problem as `Pieces`, with the units that lead back to the user's."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...problem.checks import Array
from ...problem.errors import InputError
from ...problem.losses import LOSSES
from ...problem.metric import Metric, spreads
from ...problem.problem import Problem
from .pieces import Pieces


@dataclass(frozen=True, eq=False, kw_only=True)
class Posed:
    """`pieces` sees features as (x − centre)/spread, and scores, losses and costs in these units.

    Attributes:
        target_centre: The score that a scaled score of 0 stands for.
        targets: The target that each sample has on each piece, where there are targets.
    """

    pieces: Pieces
    centre: Array
    spread: Array
    score_unit: float
    loss_unit: float
    cost_unit: float
    target_centre: float = 0.0
    targets: Array | None = None

    def model(self, w: Array, t: float) -> tuple[Array, float]:
        """The scaled score w·ξ + t as θ and an intercept."""
        theta = w * self.score_unit / self.spread
        return theta, float(t * self.score_unit + self.target_centre - theta @ self.centre)

    def with_model(self, theta: Array, intercept: float) -> "Posed":
        t = (intercept + theta @ self.centre - self.target_centre) / self.score_unit
        w = theta * self.spread / self.score_unit
        return replace(self, pieces=replace(self.pieces, w=w, t=float(t)))


def pose_model(problem: Problem) -> Posed:
    """A linear model's problem. A classifier has each sloped piece once for either label."""
    lines = _lines_of(problem)
    y, kappa = problem.targets[:, None], problem.kappa
    centre = problem.X.mean(axis=0) * problem.fit_intercept
    # With no intercept, a constant column plays that part.
    spread = np.where(np.ptp(problem.X, axis=0) > 0, spreads(problem.X), _sizes(problem.X))
    geometry, cost_unit = _geometry(problem, centre, spread)
    prices: dict[str, Any]
    if problem.loss.classifies:
        rows = [
            (a * label, c, label * abs(a)) for a, c in lines for label in (1, -1)[: 1 + bool(a)]
        ]
        slopes, offsets, labels = np.array(rows).T
        targets = np.where(labels == 0, y, np.sign(labels))
        middle, unit, offsets = 0.0, 1.0, np.broadcast_to(offsets, targets.shape)
        prices = {"toll": kappa / cost_unit} if kappa < math.inf else {}
    else:
        slopes, offsets = np.array(lines).T
        targets = np.broadcast_to(y, (problem.n, len(lines)))
        middle = float(np.median(y)) * problem.fit_intercept
        unit = float(np.abs(y - middle).mean()) or 1.0
        offsets = (offsets - slopes * (y - middle)) / unit
        prices = {"least_lam": cost_unit / (kappa * unit)}
    offered = (targets == y) | (kappa < math.inf)
    pieces = Pieces(
        **geometry | prices,
        slopes=slopes,
        t_slopes=slopes,
        offsets=offsets,
        offered=offered,
        flips=offered & (targets != y),
        t=None if problem.fit_intercept else 0.0,
    )
    return Posed(
        pieces=pieces,
        centre=centre,
        spread=spread,
        score_unit=unit,
        loss_unit=unit,
        cost_unit=cost_unit,
        target_centre=middle,
        targets=targets,
    )


def pose_decision(problem: Any, w: Array | None = None, threshold: float | None = None) -> Posed:
    """A portfolio or an order. One scale serves all columns, so that weights still sum to 1."""
    slopes, t_slopes = problem.slopes, problem.threshold_slopes
    # Where only the distance from the threshold matters, the data's level can be taken out.
    level = float(np.median(problem.X)) if (slopes == -t_slopes).all() else 0.0
    size, reach = math.sqrt(np.mean((problem.X - level) ** 2)), _least_reach(problem)
    reach = max(reach, 0.0 if threshold is None else abs(threshold - level))
    if reach > 100 * size:  # in whole decades, since a new scale is a new programme to compile
        size = 10.0 ** math.floor(math.log10(reach))
    size = size or 1.0
    centre, spread = np.full(problem.d, level), np.full(problem.d, size)
    geometry, cost_unit = _geometry(problem, centre, spread)
    shape, t = (problem.n, len(slopes)), None if threshold is None else (threshold - level) / size
    pieces = Pieces(
        **geometry,
        slopes=slopes / problem.typical_slope,
        t_slopes=t_slopes / problem.typical_slope,
        offsets=np.zeros(shape),
        offered=np.ones(shape, dtype=bool),
        flips=np.zeros(shape, dtype=bool),
        t=t if t_slopes.any() else 0.0,
        w=np.ones(1) if problem.d == 1 else w,
        on_simplex=True,
    )
    return Posed(
        pieces=pieces,
        centre=centre,
        spread=spread,
        score_unit=size,
        loss_unit=size * problem.typical_slope,
        cost_unit=cost_unit,
    )


def _lines_of(problem: Problem) -> tuple[tuple[float, float], ...]:
    lines = getattr(problem.loss, "pieces", ())
    if not lines or problem.power != 1:
        exact = " and ".join(name for name, loss in LOSSES.items() if getattr(loss, "pieces", ()))
        raise InputError(
            "support",
            f"has no exact method for {problem.loss.name} loss with power={problem.power}. "
            f"It has one for {exact} with power=1",
        )
    return lines


def _least_reach(problem: Any) -> float:
    """About how far the budget and the wall let the safest column be made worse."""
    reach = problem.eps / problem.cost.distance(np.eye(problem.d))
    if (box := problem.support) is not None:
        up, down = box.upper - problem.X.min(axis=0), problem.X.max(axis=0) - box.lower
        rooms = np.where(problem.slopes[:, None] > 0, up, down)
        reach = np.minimum(reach, rooms.max(axis=0))
    return float(reach.min())


def _sizes(X: Array) -> Array:
    """Each column's root mean square, or 1 where that is 0."""
    sizes = np.sqrt(np.mean(X**2, axis=0))
    return np.where(sizes > 0, sizes, 1.0)


def _geometry(problem: Any, centre: Array, spread: Array) -> tuple[dict[str, Any], float]:
    """The scaled data, wall and ball, and the cost of a typical step of one spread."""
    metric, box = problem.cost.metric, problem.support
    by_row = spread if metric.is_diagonal else spread[:, None]
    steps = metric.root * by_row
    lengths = steps if metric.is_diagonal else np.linalg.norm(steps, axis=1)
    unit = float(np.median(lengths))
    # Rescaled roots are not symmetric: `times_root` then serves moves, and `over_root` slopes.
    scaled = Metric(steps / unit, metric.inverse_root / by_row * unit)
    lower, upper = (-math.inf, math.inf) if box is None else (box.lower, box.upper)
    geometry = {
        "X": (problem.X - centre) / spread,
        "lower": (lower - centre) / spread,
        "upper": (upper - centre) / spread,
        "cost": replace(problem.cost, metric=scaled),
        "eps": problem.eps / unit,
    }
    return geometry, unit
