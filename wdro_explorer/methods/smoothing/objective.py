"""The three objectives of one problem: exact F, smoothed F^β and sampled F^{β,m}."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...problem.checks import Array, number, whole_number
from ...problem.errors import InputError
from ...problem.problem import Problem
from ..solving import solve
from ..squared_cost.derivatives import Growth, gradient_of, rounded_growth
from ..squared_cost.frame import Point
from ..squared_cost.maxima import find_maxima
from .box import exact_on_box, smoothed_on_box
from .estimate import Estimate
from .feasible import FeasibleSet, feasible_set
from .gaussian import guided, over_gaussian, quadrature
from .pointwise import over_points
from .space import Draws, Rows, Space

SAMPLERS = ("prior", "guided")
MOST_DRAWS = 2**20


@dataclass(frozen=True, eq=False)
class Evaluation:
    """An objective at one point. Where `value` is infinite the gradient is NaN.

    Attributes:
        gradient: In (θ, intercept, λ). At a kink of F it is one of the subgradients.
        effective_draws: The mean effective sample size, for a sampled objective.
    """

    value: float
    gradient: Point
    effective_draws: float | None = None


@dataclass(frozen=True, eq=False)
class Optimum:
    """The minimiser of F if `certified`, and otherwise the best point found."""

    point: Point
    value: float
    certified: bool


class Objective:
    """F(θ, b, λ) = λε + mean sup(loss − λ·cost), and its smoothed and sampled versions.

    A point is any triple (theta, intercept, lam). F^β is at most F, so it is never a guarantee.

    Args:
        problem: It needs `power=2`, a differentiable loss and a positive ε.
        prior: π₀. "gaussian" lives on unbounded space. "box" is uniform on a box around the data,
            which then confines the adversary in F too.
        spread: The Gaussian's deviation, or the box's margin, in units of ground distance. By
            default it is the data's own deviation plus √ε.
    """

    def __init__(
        self, problem: Problem, *, prior: str = "gaussian", spread: float | None = None
    ) -> None:
        self.problem, self.space = problem, Space(problem, prior, spread)

    def exact(self, point: Any) -> Evaluation:
        """F."""
        return self._in_user_units(*self.exact_at(self.space.read(point)))

    def smoothed(self, point: Any, beta: float) -> Evaluation:
        """F^β, by quadrature."""
        return self._in_user_units(*self.smoothed_at(self.space.read(point), read_beta(beta)))

    def sampled(
        self, point: Any, beta: float, draws: int, *, sampler: str = "prior", seed: int = 0
    ) -> Evaluation:
        """F^{β,m} with m = `draws` from π₀, or "guided" to the maximisers and reweighted."""
        vector, m = self.space.read(point), whole_number("draws", draws, 1, MOST_DRAWS)
        require_sampler(self.space, sampler)
        generators = [np.random.default_rng(whole_number("seed", seed, 0))]
        if sampler == "prior":
            found = self.drawn_at(vector, read_beta(beta), self.space.draw(generators, m))
        else:
            found = self.guided_at(vector, read_beta(beta), m, generators)
        return self._in_user_units(*found)

    @cached_property
    def feasible(self) -> FeasibleSet:
        """The compact set that the paper's algorithms project onto."""
        return feasible_set(self.space)

    @cached_property
    def optimum(self) -> Optimum:
        """The reference that gaps are measured against. No algorithm uses it."""
        fit = solve(self.problem)
        if not self.space.bounded:
            point = Point(fit.theta, fit.intercept, fit.lam)
            return Optimum(point, fit.value, fit.lower_bound is not None)
        start = self.space.pack(fit.theta, fit.intercept, fit.lam)
        best = self.feasible.minimise(self.exact_at, start)
        return Optimum(self.space.unpack(best), self.exact_at(best)[0], False)

    # The methods below take and return vectors in the coordinates of `space`.

    def exact_values(self, vectors: Array) -> Array:
        """F at many vectors."""
        space = self.space
        if space.bounded:
            return np.array([self.exact_at(vector)[0] for vector in vectors])
        values, growth = np.full(len(vectors), np.inf), space.growth(vectors)
        finite = np.flatnonzero(vectors[:, -1] > space.tail * growth)
        size = max(1, 500_000 // (self.problem.n + 5000))
        for first in range(0, len(finite), size):
            part = finite[first : first + size]
            lam = vectors[part, -1]
            maxima = find_maxima(space, space.arguments(vectors[part]), growth[part] / lam, lam, 2)
            values[part] = lam * space.eps + maxima.gain.max(axis=(0, 1)).mean(axis=1)
        return values

    def exact_at(self, vector: Array) -> tuple[float, Array]:
        space, vectors, lam = self.space, vector[None], vector[-1:]
        if space.bounded:
            width = 300 * space.dimension
            return self._mean(lambda rows: exact_on_box(space, vector, rows), width)[:2]
        size = float(np.abs(vector[:-2]).max())
        growth = rounded_growth(space, vectors[:, :-2], 1e-30 * size + 1e-100, 1e12)
        growth = growth._replace(value=space.growth(vectors))
        if not lam[0] > space.tail * growth.value[0]:
            return math.inf, np.full_like(vector, np.nan)
        maxima = find_maxima(space, space.arguments(vectors), growth.value / lam, lam)
        best = maxima.gain.max(axis=(0, 1))
        choices = np.arange(maxima.gain.size // best.size).reshape(*maxima.gain.shape[:2], 1, 1)
        shares = 1.0 * (choices == maxima.gain.reshape(-1, *best.shape).argmax(axis=0))
        gradient = gradient_of(space, space.design, maxima, shares, growth, lam)[0]
        gradient[-1] += space.eps
        return float(lam[0] * space.eps + best.mean()), gradient

    def smoothed_at(self, vector: Array, beta: float) -> tuple[float, Array]:
        space = self.space
        if space.bounded:
            width = 600**space.dimension
            return self._mean(lambda rows: smoothed_on_box(space, vector, rows, beta), width)[:2]
        space.require_euclidean("the exact F^β")
        return self._gaussian(vector, beta, lambda _: quadrature, 600)[:2]

    def guided_at(
        self, vector: Array, beta: float, m: int, generators: list[np.random.Generator]
    ) -> tuple[float, Array, float]:
        return self._gaussian(vector, beta, lambda count: guided(generators, m, count), 4 * m)

    def drawn_at(self, vector: Array, beta: float, draws: Draws) -> tuple[float, Array, float]:
        """F^{β,m} averaged over as many sets of draws as `draws` holds."""
        vectors = np.tile(vector, (len(draws.points), 1))
        return self._mean(
            lambda rows: over_points(self.space, vectors, rows, draws, beta), draws.points.size
        )

    def _gaussian(
        self, vector: Array, beta: float, rule_for: Callable[[int], Any], width: int
    ) -> tuple[float, Array, float]:
        space, vectors = self.space, vector[None]
        growth = euclidean_growth(space, vectors)
        if not vector[-1] + beta / (2 * space.spread**2) > space.tail * growth.value[0]:
            return math.inf, np.full_like(vector, np.nan), math.nan
        return self._mean(
            lambda rows: over_gaussian(space, vectors, rows, beta, growth, rule_for(rows.size)),
            width,
        )

    def _mean(self, on: Callable[[Rows], Estimate], width: int) -> tuple[float, Array, float]:
        """Value, gradient and effective draws over all samples, a block at a time."""
        total = np.zeros(self.problem.d + 4)
        for rows in self.space.blocks(width):
            found = on(rows)
            parts = np.column_stack([found.value, found.gradient, found.effective_draws])
            total += parts.mean(axis=0) * rows.size / self.problem.n
        return float(total[0]), total[1:-1], float(total[-1])

    def _in_user_units(
        self, value: float, gradient: Array, effective_draws: float | None = None
    ) -> Evaluation:
        return Evaluation(value, self.space.unpack_gradient(gradient), effective_draws)


def euclidean_growth(space: Space, vectors: Array) -> Growth:
    return rounded_growth(space, vectors[:, :-2], 0.0, 2.0)


def read_beta(beta: Any, argument: str = "beta") -> float:
    return number(argument, beta, 1e-100, 1e100, "[]")


def require_sampler(space: Space, sampler: str, any_norm: bool = False) -> None:
    if sampler not in SAMPLERS:
        raise InputError("sampler", f"must be one of {SAMPLERS}, not {sampler!r}")
    if sampler == "guided" and space.bounded:
        raise InputError("prior", "must be 'gaussian' for the guided sampler")
    if sampler == "guided" and not any_norm:
        space.require_euclidean("the guided sampler")
