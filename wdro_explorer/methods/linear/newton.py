"""Newton's method with a line search, for a smooth loss whose labels cannot flip.

With no inequalities to keep, it needs half the steps of the interior-point method and each is
cheaper. The norm is handled in one of two ways. For q = 1 each step minimises the loss's parabola
plus the exact norm, which leaves exact zeros. For a moderate q ≥ 2 the norm is smooth too, away
from w = 0. The method gives up early when it makes slow progress, and the next route takes over.
"""

import math
from collections.abc import Iterator

import numpy as np

from ...problem.checks import Array
from ...problem.cost import p_norm, steepest_unit_vector
from ...problem.losses import SquaredLoss
from .algebra import gram, inverse_of
from .lasso import lasso
from .program import Candidate, Dual, Program

MAX_STEPS = 60


def suits_newton(program: Program) -> bool:
    if program.loss.curvature is None or program.has_flips:
        return False
    if program.radius == 0:
        return True
    is_plain = program.design.d < program.design.n and not program.design.mixing
    return is_plain and not program.floor and (program.q == 1 or 2 <= program.q <= 6)


class Newton:
    name = "newton"

    def __init__(self, program: Program, start: Array | None = None) -> None:
        self.program, self.design = program, program.design
        self.x = np.zeros(self.design.size) if start is None else start
        self.t = self.design.offset if start is None else self.design.arguments(start)
        self.t_step = np.zeros_like(self.t)

    def steps(self) -> Iterator[float]:
        objective = self._objective(self.x, self.t)
        for _ in range(MAX_STEPS):
            step, promised = self._direction()
            self.t_step = step @ self.design.columns
            length = 1.0
            while True:
                x, t = self.x + length * step, self.t + length * self.t_step
                reached = self._objective(x, t)
                if reached <= objective * (1 + 1e-14) - 0.1 * length * promised:
                    break
                length /= 2
                if length < 1e-3:
                    return
            self.x, self.t, objective = x, t, reached
            yield min(promised, objective)
            if promised < 1e-24:
                return

    def candidate(self) -> Candidate:
        return Candidate(self.x, Dual(self._slopes(), np.zeros_like(self.t)))

    def _objective(self, x: Array, t: Array) -> float:
        data = float(self.design.weights @ self.program.loss.value(t)) ** (1 / self.program.power)
        return data + self._penalty(x)

    def _penalty(self, x: Array) -> float:
        radius = self.program.radius
        return radius and radius * float(p_norm(x[: self.design.d], self.program.q))

    def _slopes(self) -> Array:
        if isinstance(self.program.loss, SquaredLoss):
            return self.t / self._rms()
        return self.program.loss.slope(self.t)

    def _rms(self) -> float:
        return math.sqrt(self.t @ self.t / len(self.t)) + 1e-100

    def _hessian(self, columns: Array, gradient: Array) -> Array:
        design, loss = self.design, self.program.loss
        if isinstance(loss, SquaredLoss):
            products = gram(columns) / design.n
            if self.x.any() and self.program.radius:  # else that of the mean square, which is safer
                products -= gradient[:, None] * gradient
            return products / self._rms()
        assert loss.curvature is not None
        return gram(columns, design.weights * loss.curvature(self.t))

    def _direction(self) -> tuple[Array, float]:
        """Newton's step, and the fall in the objective that its first-order model promises."""
        program, d = self.program, self.design.d
        gradient = self.design.columns @ (self.design.weights * self._slopes())
        if program.radius and program.q == 1:
            step = self._sparse_step(gradient)
        elif program.radius and not self.x[:d].any():
            step = self._leave_tip(gradient)
        else:
            hessian = self._hessian(self.design.columns, gradient)
            if program.radius:
                slope, curvature = _norm_derivatives(self.x[:d], program.q)
                gradient[:d] += program.radius * slope
                hessian[:d, :d] += program.radius * curvature
            step = inverse_of(hessian)(-gradient)
            return step, -float(gradient @ step)
        return step, self._penalty(self.x) - self._penalty(self.x + step) - float(gradient @ step)

    def _sparse_step(self, gradient: Array) -> Array:
        """Only the coefficients that are in use, or are steep enough to enter, take part."""
        radius, columns = self.program.radius, self.design.columns
        working = (self.x != 0) | (np.abs(gradient) > radius)
        working[self.design.d :] = True
        if 2 * np.count_nonzero(working) < len(working):
            columns = columns[working]
        else:
            working[:] = True
        x, slopes = self.x[working], gradient[working]
        hessian = self._hessian(columns, slopes)
        penalised = np.flatnonzero(working) < self.design.d
        step = np.zeros_like(gradient)
        step[working] = lasso(hessian, slopes - hessian @ x, radius, penalised, x) - x
        return step

    def _leave_tip(self, gradient: Array) -> Array:
        """From w = 0, the parabola's best point along the norm's direction of steepest descent."""
        ray, d = np.zeros_like(gradient), self.design.d
        ray[:d] = steepest_unit_vector(-gradient[:d], self.program.q)
        slope = float(gradient @ ray)
        curvature = self._hessian((ray @ self.design.columns)[None], np.array([slope])).item()
        return ray * max(-slope - self.program.radius, 0.0) / curvature


def has_no_minimiser(program: Program, x: Array | None) -> bool:
    """Whether the loss can be lowered for ever, by raising some margins and lowering none.

    At a minimiser Newton's steps die away. Without one, each raises some margin by at least 1.
    """
    if x is None or program.radius or program.has_flips:
        return False
    if not (program.loss.classifies and program.loss.curvature):
        return False
    newton = Newton(program, x)
    if newton.t.min() > 0:
        return True
    for gap in newton.steps():
        if gap < 1e-12 or newton.t_step.max() < 0.5:
            break
    return bool(newton.t_step.max() >= 0.5)


def _norm_derivatives(w: Array, q: float) -> tuple[Array, Array]:
    norm = p_norm(w, q)
    unit = w / norm
    powers = np.abs(unit) ** (q - 2)
    slope = unit * powers
    return slope, (q - 1) / norm * (np.diag(powers) - slope[:, None] * slope)
