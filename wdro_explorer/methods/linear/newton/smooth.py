"""The smooth part of the loss, as Newton's method sees it."""

import math

import numpy as np

from ....problem.checks import Array
from ....problem.losses import SquaredLoss
from ..algebra import gram, rms
from ..program import Dual, Program
from .expansion import Expansion, Point, SampleTerm


class Smooth(SampleTerm):
    """A twice differentiable loss."""

    def __init__(self, program: Program) -> None:
        self.loss = program.loss

    def total(self, point: Point) -> float:
        return float(np.add.reduce(self.loss.value(point.t)))

    def slopes(self, point: Point) -> Array:
        assert self.loss.curvature is not None
        self.at_start, self.curvatures = self.loss.slope(point.t), self.loss.curvature(point.t)
        return self.at_start

    def expand(self, expansion: Expansion) -> None:
        expansion.hessian[:-1, :-1] += gram(expansion.columns, self.curvatures)
        expansion.density += np.add.reduce(self.curvatures)

    def follow(self, step: Point, end: Point) -> float:
        """What the parabola leaves out, if the curvature changes by its own size per unit of t."""
        self.t_step, sizes = step.t, np.abs(step.t)
        return float((self.curvatures * sizes) @ sizes**2) / 6 if sizes.max() < 2 else math.inf

    def dual(self) -> Dual:
        return Dual(self.at_start + self.curvatures * self.t_step, np.zeros(len(self.t_step)))


class RootMeanSquare(SampleTerm):
    """√(mean t²), which is flat along t itself."""

    def __init__(self, program: Program) -> None:
        self.n, self.is_penalised = program.design.n, program.radius > 0

    def total(self, point: Point) -> float:
        return self.n * rms(point.t)

    def slopes(self, point: Point) -> Array:
        self.size = rms(point.t) + 1e-100
        return point.t / self.size

    def expand(self, expansion: Expansion) -> None:
        products, gradient = gram(expansion.columns), expansion.gradient[:-1]
        if self.is_penalised:  # else the mean square's own Hessian lands on the answer at once
            products -= gradient[:, None] * (gradient / self.n)
        expansion.hessian[:-1, :-1] += products / self.size
        expansion.density += self.n / self.size

    def follow(self, step: Point, end: Point) -> float:
        self.t = end.t
        return float(step.t @ step.t) / self.size

    def dual(self) -> Dual:
        return Dual(self.t / (rms(self.t) + 1e-100), np.zeros(self.n))


def smooth_term(program: Program) -> SampleTerm | None:
    if isinstance(program.loss, SquaredLoss):
        return RootMeanSquare(program)
    return Smooth(program) if program.loss.curvature else None
