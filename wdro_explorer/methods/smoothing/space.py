"""The space Z that mass moves in, and the reference measure π₀ on it.

Its D coordinates are Σ^½x and, in regression with finite κ, √κ·y. In them the cost of a move is a
squared norm. Where labels can flip, π₀ gives both labels the same chance.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ...problem.checks import Array, number
from ...problem.errors import InputError
from ...problem.kinds import require_kind
from ...problem.problem import Problem
from ..squared_cost.frame import Frame

PRIORS = ("gaussian", "box")
MOST_DRAWN = 2**26
"""The most coordinates that are drawn at once."""
Rows = Any
"""Which samples each vector is judged on: indices shaped (vectors or 1, samples)."""


class Draws(NamedTuple):
    """Points of Z shaped (..., m, D), and their labels shaped (..., m) if labels can flip."""

    points: Array
    labels: Array | None


class Space(Frame):
    """π₀ is Gaussian with deviation `spread`, or uniform on the data's box widened by `spread`."""

    def __init__(self, problem: Problem, prior: str, spread: float | None) -> None:
        _require_smoothable(problem)
        if prior not in PRIORS:
            raise InputError("prior", f"must be one of {PRIORS}, not {prior!r}")
        super().__init__(problem)
        self.bounded, self.points = prior == "box", self.features
        self.fixed_offsets = self.offsets
        if self.target_growth:
            self.points = np.column_stack([self.features, self.offsets * math.sqrt(problem.kappa)])
            self.fixed_offsets = np.zeros(problem.n)
        self.dimension = self.points.shape[1]
        self.euclidean = problem.p == 2 or problem.d == 1
        if self.bounded:
            self.require_euclidean("a box")
        self.middle = self.points.mean(axis=0)
        self.remoteness = ((self.points - self.middle) ** 2).sum(axis=1)
        if spread is None:
            spread = math.sqrt(self.remoteness.mean() / self.dimension) + math.sqrt(self.eps)
        self.spread = number("spread", spread, 0, ends="()")
        self.lower = self.points.min(axis=0) - self.spread
        self.upper = self.points.max(axis=0) + self.spread
        self.tail = 0.0 if self.bounded else self.loss.tail
        """F is infinite where λ ≤ tail × G."""

    def require_euclidean(self, purpose: str) -> None:
        if not self.euclidean:
            raise InputError("p", f"must be 2 for {purpose}, not {self.problem.p:g}")

    def directions(self, vectors: Array) -> Array:
        """The gradient of the score or residual in Z, for each vector."""
        if not self.target_growth:
            return vectors[:, :-2]
        directions = vectors[:, :-1].copy()
        directions[:, -1] = -math.sqrt(self.target_growth)
        return directions

    def draw(self, generators: list[Generator], m: int) -> Draws:
        """m points from π₀ with each generator, shaped to be shared by that vector's samples."""
        if m > (most := MOST_DRAWN // (len(generators) * self.dimension)):
            raise InputError("draws", f"must be at most {most:,} in {self.dimension:,} dimensions")
        points = np.empty((len(generators), 1, m, self.dimension))
        for generator, block in zip(generators, points, strict=True):
            (generator.random if self.bounded else generator.standard_normal)(out=block)
        points *= self.upper - self.lower if self.bounded else self.spread
        points += self.lower if self.bounded else self.middle
        if len(self.label_signs) == 1:
            return Draws(points, None)
        coins = np.array([generator.random((1, m)) for generator in generators])
        return Draws(points, np.where(coins < 0.5, -1.0, 1.0))

    def blocks(self, width: int) -> list[Rows]:
        """All the samples, in blocks that stay small when each needs `width` numbers."""
        rows, size = np.arange(self.problem.n)[None], max(1, 500_000 // width)
        return [rows[:, first : first + size] for first in range(0, self.problem.n, size)]


def _require_smoothable(problem: Problem) -> None:
    require_kind("problem", problem, Problem)
    if getattr(problem.loss, "pieces", ()):
        raise InputError(
            "loss",
            f"must be differentiable, as ols, logistic and welsch are, not {problem.loss.name}",
        )
    if problem.power != 2:
        raise InputError("power", "must be 2 for smoothing and SGD: use problem.replace(power=2)")
    if problem.support is not None:
        raise InputError("support", "must be None for smoothing and SGD; prior='box' bounds Z")
    if problem.eps == 0:
        raise InputError("eps", "must be positive for smoothing and SGD: at 0 the best λ is ∞")
