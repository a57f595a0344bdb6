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

    def _hessian(self, gradient: Array) -> Array:
        design, loss = self.design, self.program.loss
        if isinstance(loss, SquaredLoss):
            products = gram(design.columns) / design.n
            if self.x.any() and self.program.radius:  # else that of the mean square, which is safer
                products -= gradient[:, None] * gradient
            return products / self._rms()
        assert loss.curvature is not None
        return gram(design.columns, design.weights * loss.curvature(self.t))

    def _direction(self) -> tuple[Array, float]:
        """Newton's step, and the fall in the objective that its first-order model promises."""
        program, d = self.program, self.design.d
        gradient = self.design.columns @ (self.design.weights * self._slopes())
        hessian = self._hessian(gradient)
        if program.radius == 0:
            step = inverse_of(hessian)(-gradient)
        elif program.q == 1:
            step = _lasso(hessian, gradient - hessian @ self.x, program.radius, d, self.x) - self.x
        elif self.x[:d].any():
            slope, curvature = _norm_derivatives(self.x[:d], program.q)
            gradient[:d] += program.radius * slope
            hessian[:d, :d] += program.radius * curvature
            step = inverse_of(hessian)(-gradient)
            return step, -float(gradient @ step)
        else:
            step = _leave_tip(hessian, gradient, program)
        return step, self._penalty(self.x) - self._penalty(self.x + step) - float(gradient @ step)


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


def _leave_tip(hessian: Array, gradient: Array, program: Program) -> Array:
    """From w = 0, the parabola's best point along the steepest descent in the norm."""
    d = program.design.d
    ray = np.zeros_like(gradient)
    ray[:d] = steepest_unit_vector(-gradient[:d], program.q)
    return ray * max(-gradient @ ray - program.radius, 0.0) / (ray @ hessian @ ray)


def _lasso(hessian: Array, linear: Array, radius: float, d: int, x: Array) -> Array:
    """Minimise ½xᵀHx + linear·x + radius·‖x[:d]‖₁ by an active-set method, starting from `x`.

    Given the signs, the minimum is one linear solve. Walk towards it until a coefficient reaches
    0, and drop that one. On arrival, admit the coefficients whose slope outweighs the radius.
    """
    penalised = np.arange(len(x)) < d
    signs, arrived = np.sign(x) * penalised, not x[:d].any()
    for _ in range(10 * len(x)):
        if arrived:
            slopes = hessian @ x + linear
            entering = penalised & (signs == 0) & (np.abs(slopes) > radius * (1 + 1e-10))
            if not entering.any() and signs.any():
                break
            signs[entering] = -np.sign(slopes[entering])
        free = np.flatnonzero((signs != 0) | ~penalised)
        goal = np.zeros_like(x)
        if free.size:
            goal[free] = inverse_of(hessian[free][:, free])(-(linear + radius * signs)[free])
        crossing = np.flatnonzero(goal * signs < 0)
        arrived = not crossing.size
        if arrived:
            x = goal
            if not signs.any():
                break
        else:
            lengths = x[crossing] / (x[crossing] - goal[crossing])
            x = x + lengths.min() * (goal - x)
            leaving = crossing[lengths == lengths.min()]
            x[leaving], signs[leaving] = 0.0, 0.0
    return x
