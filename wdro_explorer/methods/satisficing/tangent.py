"""Finding the tangent from (0, T) to the optimal worst-case loss V(ε).

V is concave, and the fit at ε supplies a line above it, of slope λ, whose height at ε = 0 rises
with ε. The search brackets the radius where that height is T. Every fit proves that no model is
less fragile than (V(ε) − T)/ε. The height is convex in (θ, b, λ), so a blend of the bracket's two
models meets the target even where V has a corner and neither of them is the answer.
"""

import math
from dataclasses import dataclass

from ...problem.fit import Fit
from ...problem.problem import Problem
from ...problem.progress import Progress, ProgressCallback
from ..solving import evaluate, solve
from .fragility import fragility_of, least_fragility

TOLERANCE = 1e-6
MAX_SOLVES = 60
STRIDE = 4.0
"""The factor by which the distance grows until the tangent is bracketed."""


@dataclass
class Tangent:
    """The least fragile model so far, and the best proof so far with the radius that gave it."""

    target: float
    model: Fit
    fragility: float
    lower_bound: float
    radius: float = math.inf
    solver_error: float = 0.0

    @property
    def gap(self) -> float:
        """The relative gap in fragility that more solves could still close."""
        if self.fragility == 0:
            return 0.0
        return 1 - (self.lower_bound + self.solver_error) / self.fragility

    def try_model(self, model: Fit) -> None:
        fragility = fragility_of(model, self.target)
        if fragility < self.fragility:
            self.model, self.fragility = model, fragility

    def try_proof(self, fit: Fit) -> None:
        assert fit.lower_bound is not None
        radius = fit.problem.eps
        bound = (fit.lower_bound - self.target) / radius
        if bound > self.lower_bound:
            self.lower_bound, self.radius = bound, radius
            self.solver_error = (fit.value - fit.lower_bound) / radius


def find_tangent(
    ordinary: Fit, constant: Fit, target: float, solver: str, progress: ProgressCallback | None
) -> Tangent:
    """Search from the fit at ε = 0, which must meet the target, and the best constant model."""
    problem = ordinary.problem
    tangent = Tangent(target, constant, fragility_of(constant, target), least_fragility(problem))
    tangent.try_model(ordinary)
    low, high = ordinary, None
    radius = _first_radius(problem)
    for done in range(MAX_SOLVES):
        gap = tangent.gap
        if progress:
            progress(Progress(done, MAX_SOLVES, gap))
        if gap <= TOLERANCE:
            break
        fit = solve(problem.replace(eps=radius), solver=solver)
        tangent.try_proof(fit)
        tangent.try_model(fit)
        if _height(fit) <= target:
            low = fit
        else:
            high = fit
        if high is None:
            radius *= STRIDE**problem.power
            continue
        share = (target - _height(low)) / (_height(high) - _height(low))
        tangent.try_model(_blend(low, high, share * (1 - 1e-9)))  # stay inside despite rounding
        radius = _next_radius(low, high, share, stalled=tangent.gap > gap / 4)
    return tangent


def _height(fit: Fit) -> float:
    """Where the fit's line meets the axis ε = 0."""
    return fit.value - fit.problem.eps * fit.lam if fit.problem.eps else fit.value


def _blend(low: Fit, high: Fit, share: float) -> Fit:
    theta = low.theta + share * (high.theta - low.theta)
    return evaluate(low.problem, theta, low.intercept + share * (high.intercept - low.intercept))


def _first_radius(problem: Problem) -> float:
    spread = float(problem.cost.distance(problem.X - problem.X.mean(axis=0)).mean()) or 1.0
    radius = (0.1 * spread / math.sqrt(problem.d)) ** problem.power
    return min(radius, problem.kappa / 10 or radius) if problem.loss.classifies else radius


def _next_radius(low: Fit, high: Fit, share: float, stalled: bool) -> float:
    """Interpolate, which is quick where V is smooth. Else cross the lines, which finds a corner."""
    power = low.problem.power
    near, far = low.problem.eps ** (1 / power), high.problem.eps ** (1 / power)
    if not stalled:
        radius = (near + share * (far - near)) ** power
    elif low.lam > high.lam:
        radius = (_height(high) - _height(low)) / (low.lam - high.lam)
    else:
        radius = 0.0
    if low.problem.eps < radius < high.problem.eps:
        return radius
    return (math.sqrt(near * far) or far / STRIDE) ** power
