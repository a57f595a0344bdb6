"""A compact convex set that holds the optimum and on which F is finite, from the data alone.

Propositions 2.1 to 2.3 bound λ. A box Θ × Λ alone would hold points where F is infinite, so the set
is also cut by a paraboloid just inside the region where F is finite.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from ...problem.checks import Array
from ...problem.losses import SquaredLoss
from ...problem.metric import spreads
from ..squared_cost.risk import balanced_replies
from .space import Space

FLOOR = 1e-3
"""Where no proposition gives a lower bound, λ stays above this share of its upper bound."""
ROOM = 100.0
"""Θ holds models whose scores are up to this many times the targets' own size."""


@dataclass(frozen=True, kw_only=True)
class FeasibleSet:
    """L ≤ radius, |b| ≤ intercept_limit, lam_min ≤ λ ≤ lam_max and λ ≥ steepness × G.

    Here G = L² + `target_growth`, and b is the intercept of the centred data.

    Attributes:
        lam_max: Proposition 2.2's bound, the worst-case loss at θ = 0 divided by ε.
        lam_min: Proposition 2.3's bound if `lam_min_proven`, and otherwise a floor.
        steepness: 0 where F is finite everywhere.
    """

    radius: float
    intercept_limit: float
    lam_min: float
    lam_max: float
    lam_min_proven: bool
    steepness: float
    target_growth: float

    def least_lam(self, squared_norms: Array) -> Array:
        """The lower edge of the set, at these values of L²."""
        return np.maximum(self.steepness * (squared_norms + self.target_growth), self.lam_min)

    def project(self, vectors: Array) -> Array:
        """The nearest point of the set to each row."""
        w, wanted_lam = vectors[:, :-2], vectors[:, -1]
        norms = np.sqrt(np.vecdot(w, w))
        kept = np.minimum(norms, self.radius)
        lam = np.minimum(np.maximum(wanted_lam, self.lam_min), self.lam_max)
        outside = lam < self.steepness * (kept**2 + self.target_growth)
        if outside.any():
            kept[outside] = self._nearest_on_paraboloid(norms[outside], wanted_lam[outside])
            lam[outside] = self.least_lam(kept[outside] ** 2)
        nearest = vectors * (kept / np.maximum(norms, 1e-300))[:, None]
        limit = self.intercept_limit
        nearest[:, -2], nearest[:, -1] = np.minimum(np.maximum(vectors[:, -2], -limit), limit), lam
        return nearest

    def minimise(self, function: Callable[[Array], tuple[float, Array]], start: Array) -> Array:
        """A local minimiser over the set of a function that returns its value and gradient."""
        start = self.project(start[None])[0]
        size = abs(function(start)[0]) or 1.0
        units = np.append(np.full(len(start) - 1, np.abs(start[:-1]).max() or 1.0), start[-1])

        def scaled(x: Array) -> tuple[float, Array]:
            # Trial points may lie outside, where the function need not be finite.
            inside = self.project((x * units)[None])[0]
            value, gradient = function(inside)
            return (value + gradient @ (x * units - inside)) / size, gradient * units / size

        def room(x: Array) -> Array:
            w, lam = (x * units)[:-2], x[-1] * units[-1]
            above = lam - self.steepness * (w @ w + self.target_growth)
            return np.array([above / units[-1], 1 - w @ w / self.radius**2])

        high = np.append(np.full(len(start) - 2, np.inf), [self.intercept_limit, self.lam_max])
        low = np.append(-high[:-1], self.lam_min)
        found = minimize(
            scaled,
            start / units,
            jac=True,
            method="SLSQP",
            bounds=list(zip(low / units, high / units, strict=True)),
            constraints={"type": "ineq", "fun": room},
            options={"ftol": 1e-11, "maxiter": 60},
        )
        return min(self.project(found.x[None] * units)[0], start, key=lambda x: function(x)[0])

    def _nearest_on_paraboloid(self, norms: Array, lam: Array) -> Array:
        """The positive root of 2c²ρ³ + (1 + 2c(c/κ − λ))ρ = norm, by Newton's method from above."""
        c = self.steepness
        linear = 1 + 2 * c * (c * self.target_growth - lam)
        root = np.cbrt(norms / (2 * c * c)) + np.sqrt(np.maximum(-linear, 0) / (2 * c * c))
        for _ in range(8):
            root = (4 * c * c * root**3 + norms) / (6 * c * c * root**2 + linear + 1e-300)
        least = math.sqrt(max(self.lam_min / c - self.target_growth, 0.0))
        return np.clip(root, least, self.radius)


def flat_risk(space: Space) -> float:
    """The worst-case loss on unbounded space of the model that ignores the features."""
    return balanced_replies(space, np.zeros(space.problem.d + 2))[1].value or 1.0


def feasible_set(space: Space) -> FeasibleSet:
    space.require_euclidean("the paper's projected algorithms")
    ceiling = flat_risk(space)
    lam_max, steepness = ceiling / space.eps, space.tail * (1 + FLOOR)
    lam_min, score_size = FLOOR * lam_max, ROOM * max(1.0, float(np.abs(space.offsets).max()))
    radius = score_size / float(spreads(space.features).min())
    squared = isinstance(space.loss, SquaredLoss) and not space.bounded
    if squared:
        # The best λ is G(1 + R/√(εG)), R is at least that of least squares, and R + √(εG) ≤ √V.
        residuals = space.design @ np.linalg.lstsq(space.design, space.offsets)[0] - space.offsets
        share = math.sqrt(np.mean(residuals**2) / ceiling)
        steepness = max(steepness, 1 / (1 - min(share, 0.9)))
    elif isinstance(space.loss, SquaredLoss):
        # Residuals and targets both have a mean square below V, which bounds the scores.
        flattest = np.linalg.eigvalsh(space.features.T @ space.features / space.problem.n)[0]
        radius = min(radius, 2 * math.sqrt(ceiling / max(flattest, 1e-100)))
    if squared and space.target_growth:
        lam_min = space.target_growth + _least_norm(space) ** 2
    if steepness:
        lam_max = max(lam_max, 1.001 * steepness * space.target_growth)
        radius = math.sqrt(lam_max / steepness - space.target_growth)
    return FeasibleSet(
        radius=radius,
        intercept_limit=score_size,
        lam_min=lam_min,
        lam_max=lam_max,
        lam_min_proven=squared and space.target_growth > 0,
        steepness=steepness,
        target_growth=space.target_growth,
    )


def _least_norm(space: Space) -> float:
    """Proposition 2.3's δ, below which the optimal L cannot be."""
    x, y, n = space.features, space.offsets, space.problem.n
    damping = space.eps + math.sqrt(space.eps * space.problem.kappa * np.mean(y**2))
    return float(np.linalg.norm(y @ x / n) / (np.linalg.eigvalsh(x.T @ x / n)[-1] + damping))
