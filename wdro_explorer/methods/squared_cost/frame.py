"""The coordinates in which Σ disappears.

With features Σ^½x and coefficients w = Σ^-½θ, the ground norm is a plain p-norm. A model with an
intercept also has its data centred. The triple (w, b, λ) is kept as one vector of d + 2 numbers,
and a stack of such vectors as rows, so that several points are worked on at once.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ...problem.checks import Array, finite_array, number
from ...problem.cost import p_norm
from ...problem.errors import InputError
from ...problem.problem import Problem


class Point(NamedTuple):
    """A model and a multiplier in the user's own units, or a gradient with respect to them."""

    theta: Array
    intercept: float
    lam: float


class Frame:
    """A problem in these coordinates. Its margins or residuals are `design @ (w, b) - offsets`."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.loss, self.eps = problem, problem.loss, problem.eps
        classifies, centred = problem.loss.classifies, problem.fit_intercept
        self.centre = problem.X.mean(axis=0) * centred
        self.level = 0.0 if classifies else float(problem.targets.mean()) * centred
        self.features = problem.cost.metric.times_root(problem.X - self.centre)
        self.signs = problem.targets if classifies else np.ones(problem.n)
        self.offsets = np.zeros(problem.n) if classifies else problem.targets - self.level
        self.design = np.column_stack([self.features, np.full(problem.n, float(centred))])
        self.design *= self.signs[:, None]
        self.target_growth = 0.0 if classifies else 1 / problem.kappa
        flips = classifies and problem.kappa < math.inf
        self.label_signs = np.array([1.0, -1.0] if flips else [1.0])
        self.label_costs = np.array([0.0, problem.kappa] if flips else [0.0])

    def arguments(self, vectors: Array) -> Array:
        """Every sample's margin or residual t, for each vector."""
        return vectors[..., :-1] @ self.design.T - self.offsets

    def growth(self, vectors: Array) -> Array:
        """G = L² (+ 1/κ in regression). Changing t by u costs the adversary u²/G at best."""
        return p_norm(vectors[..., :-2], self.problem.cost.q) ** 2 + self.target_growth

    def pack(self, theta: Array, intercept: float, lam: float) -> Array:
        w = self.problem.cost.metric.over_root(theta)
        return np.append(w, [intercept + theta @ self.centre - self.level, lam])

    def read(self, point: Any, argument: str = "point") -> Array:
        """The vector of a (θ, intercept, λ) that came from a user."""
        if not isinstance(point, tuple | list) or len(point) != 3:
            raise InputError(argument, f"must be (theta, intercept, lam), not {point!r}")
        theta = finite_array(argument, point[0]).ravel()
        if len(theta) != self.problem.d:
            raise InputError(argument, f"must have {self.problem.d} coefficients, not {len(theta)}")
        intercept = number(f"{argument}'s intercept", point[1], -math.inf, ends="()")
        if intercept and not self.problem.fit_intercept:
            raise InputError(argument, "must have intercept 0, since fit_intercept is False")
        return self.pack(theta, intercept, number(f"{argument}'s lam", point[2], 0, ends="()"))

    def in_user_units(self, vectors: Array) -> Array:
        """Rows (θ, intercept, λ) from rows (w, b, λ)."""
        theta = self.problem.cost.metric.times_root(vectors[..., :-2])
        intercept = vectors[..., -2] - theta @ self.centre + self.level
        return np.concatenate([theta, intercept[..., None], vectors[..., -1:]], axis=-1)

    def unpack(self, vector: Array) -> Point:
        row = self.in_user_units(vector)
        return Point(row[:-2], float(row[-2]), float(row[-1]))

    def unpack_gradient(self, gradient: Array) -> Point:
        by_theta = self.problem.cost.metric.over_root(gradient[:-2]) + gradient[-2] * self.centre
        return Point(by_theta, float(gradient[-2]), float(gradient[-1]))
