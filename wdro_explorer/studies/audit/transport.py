"""The Wasserstein distance from a problem's data to other data, in the problem's ground cost.

POT solves it exactly while the cost matrix is small. Past that the result is a pair of proven
bounds. Cutting both sets into blocks of equal mass and solving each gives a coupling, so an upper
bound. Projecting on a line never lengthens a move, so a one-dimensional distance is a lower one.
"""

import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from ...problem.checks import Array, Indices
from ...problem.cost import GroundCost, p_norm, steepest_unit_vector
from ...problem.problem import Problem
from ...problem.progress import Progress, ProgressCallback

EXACT_PAIRS = 4_000_000
"""The largest cost matrix. Beyond it, blocks shrink as the data grows."""
SMALLEST_BLOCK = 10_000
"""Below this many pairs, POT's overhead outweighs the solving."""
MOST_PIVOTS = 10_000_000
_OPTIMAL = 1  # POT's result code


@dataclass(frozen=True)
class Distance:
    """Bounds on the least mean cost of transport. They are equal where it is known exactly."""

    lower: float
    upper: float

    @property
    def exact(self) -> bool:
        return self.lower == self.upper


class _Cloud(NamedTuple):
    """Points times Σ^½, with their targets. Masses are whole numbers, so cuts are exact."""

    points: Array
    targets: Array
    mass: Indices

    def take(self, rows: Indices) -> "_Cloud":
        return _Cloud(*(part[rows] for part in self))  # type: ignore[arg-type]


def wasserstein_distance(
    problem: Problem,
    features: Array,
    targets: Array,
    theta: Array | None = None,
    progress: ProgressCallback | None = None,
) -> Distance:
    """`targets` are numeric (±1 for a classifier). A `theta` can sharpen the lower bound."""
    cost, n, m = problem.cost, problem.n, len(features)
    unit = 0.5 if problem.loss.classifies else 1.0  # a flip is a change of 1
    first, second = (
        _Cloud(cost.metric.times_root(X - problem.X[0]), unit * y, np.full(len(X), mass))
        for X, y, mass in ((problem.X, problem.targets, m), (features, targets, n))
    )
    parts = [(first, second)] if cost.kappa < math.inf else _by_target(first, second)
    if parts is None:
        return Distance(math.inf, math.inf)
    budget = EXACT_PAIRS / max(1, problem.d / (200 if cost.p in (1, 2, math.inf) else 20))
    block = max(budget * min(1, budget / _work(first, second)), SMALLEST_BLOCK)
    total, done, exact = 0.0, 0, True
    for whole in parts:
        limit = budget if _work(*whole) * len(parts) <= 2 * budget else block
        for a, b in _blocks(*whole, cost, limit):
            amount, optimal = _transport(a, b, cost)
            total, done = total + amount, done + int(a.mass.sum())
            exact &= optimal and a is whole[0]
            if progress:
                progress(Progress(done // m, n))
    upper = total / (n * m)
    if exact:
        return Distance(upper, upper)
    slopes = [] if theta is None else [cost.metric.over_root(theta)]
    lower = sum(_lower_bound(a, b, cost, slopes) * int(a.mass.sum()) for a, b in parts) / (n * m)
    return Distance(min(lower, upper), upper)


def _by_target(first: _Cloud, second: _Cloud) -> list[tuple[_Cloud, _Cloud]] | None:
    """At κ = ∞ mass keeps its target, so each target must have the same share on both sides."""
    (values, counts), (others, tallies) = (
        np.unique(cloud.targets, return_counts=True) for cloud in (first, second)
    )
    same_values = np.array_equal(values, others)
    if not same_values or (counts * first.mass[0] != tallies * second.mass[0]).any():
        return None
    groups = (
        map(cloud.take, np.split(np.argsort(cloud.targets), np.cumsum(sizes)[:-1]))
        for cloud, sizes in ((first, counts), (second, tallies))
    )
    return list(zip(*groups, strict=True))


def _work(a: _Cloud, b: _Cloud) -> float:
    """The number of pairs, or more for a lopsided matrix, on which the simplex method is slow."""
    n, m = len(a.mass), len(b.mass)
    return max(n * m, (n + m) ** 2 / 100)


def _blocks(
    a: _Cloud, b: _Cloud, cost: GroundCost, most_pairs: float
) -> Iterator[tuple[_Cloud, _Cloud]]:
    """Halve both clouds along their widest coordinate until the halves are small enough."""
    if _work(a, b) <= most_pairs or min(len(a.mass), len(b.mass)) == 1:
        yield a, b
        return
    widths = a.points.var(axis=0) + b.points.var(axis=0)
    price = cost.kappa ** (2 / cost.power) if cost.kappa < math.inf else 0.0
    by_target = price * (a.targets.var() + b.targets.var()) > widths.max()
    half, widest = int(a.mass.sum()) // 2, widths.argmax()
    halves = (_halve(c, c.points[:, widest], by_target, half) for c in (a, b))
    for pair in zip(*halves, strict=True):
        yield from _blocks(pair[0], pair[1], cost, most_pairs)


def _halve(cloud: _Cloud, key: Array, by_target: bool, half: int) -> Iterator[_Cloud]:
    order = np.lexsort((key, cloud.targets)) if by_target else np.argsort(key, kind="stable")
    mass = cloud.mass[order]
    low = np.clip(half - (np.cumsum(mass) - mass), 0, mass)
    for share in (low, mass - low):
        yield cloud.take(order[share > 0])._replace(mass=share[share > 0])


def _transport(a: _Cloud, b: _Cloud, cost: GroundCost) -> tuple[float, bool]:
    """The total cost of a coupling, and whether it is the best one."""
    import ot

    costs, mass = _cost_matrix(a, b, cost), float(a.mass.sum())
    shares = a.mass / mass, b.mass / mass
    independent = float(shares[0] @ costs @ shares[1]) * mass
    if min(costs.shape) == 1 or independent == 0:
        return independent, True
    while True:
        # POT's tolerances are absolute, so it is given costs and masses of order 1.
        scale = float(np.mean(costs.min(axis=1))) or costs.max()
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            plan, log = ot.emd(*shares, costs / scale, MOST_PIVOTS, log=True)
        if log["result_code"] != _OPTIMAL:
            return independent, False  # an unfinished plan leaves mass behind, so it bounds nothing
        total = float(np.vdot(np.rint(plan * mass), costs))
        if total == 0 or costs.max() <= 4 * total:
            return total, True
        # A few huge costs, from an outlier or κ, drown the rest, yet POT still says "optimal".
        # The best plan moves whole units, so it avoids any cost above `total`, however capped.
        costs = np.minimum(costs, 2 * total)


def _cost_matrix(a: _Cloud, b: _Cloud, cost: GroundCost) -> Array:
    if cost.p in (1, 2, math.inf):
        distances = cdist(a.points, b.points, "minkowski", p=cost.p)
    else:  # SciPy's powers would overflow, or vanish, for large p
        distances = np.array([p_norm(b.points - point, cost.p) for point in a.points])
    costs = distances**cost.power
    if cost.kappa < math.inf:
        costs += cost.kappa * np.abs(a.targets[:, None] - b.targets) ** cost.power
    return costs


def _lower_bound(a: _Cloud, b: _Cloud, cost: GroundCost, slopes: list[Array]) -> float:
    """The features' distance along the best of a few lines, plus the targets' own distance."""
    import ot

    def along(x: Array, y: Array) -> float:
        return float(ot.wasserstein_1d(x, y, p=cost.power))

    drift = steepest_unit_vector(b.points.mean(axis=0) - a.points.mean(axis=0), cost.q)
    lines = [w / p_norm(w, cost.q) for w in (drift, *slopes) if w.any()]
    bound = max(along(a.points @ w, b.points @ w) for w in lines)
    return bound + (cost.kappa * along(a.targets, b.targets) if cost.kappa < math.inf else 0.0)
