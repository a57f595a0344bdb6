"""Newton's method, for a moderate number of features.

Each step minimises a model of the objective: a parabola for whatever is smooth, and exact corners
for the norm and for the samples near a kink. That is a small quadratic programme, whose multipliers
are the dual point. From a neighbouring radius one step is often enough.

It is quick, not sure. Where it makes slow progress it gives up, and the next route takes over.
"""

import math
from collections.abc import Iterator

import numpy as np

from ....problem.checks import Array
from ....problem.cost import steepest_unit_vector
from ..algebra import diagonal_of, rms
from ..constant import constant_dual
from ..program import Candidate, Dual, Program, Route
from .expansion import Expansion, Point
from .kinks import Kinks
from .price import Price
from .quadratic import Quadratic
from .smooth import smooth_term

MAX_STEPS = 16
MAX_ORDINARY_STEPS = 60
"""For a smooth loss at ε = 0, where separable classes take one step for each factor of e."""
PIVOTS = 80
"""For each unknown, over a whole run. By then the interior-point method would have finished."""
DAMPING = 1e-7
"""The share of a typical curvature that is added everywhere, to keep steps finite where it is 0."""


class Newton:
    name = "newton"

    def __init__(
        self,
        program: Program,
        guess: Array | None = None,
        reach: float = 1.0,
        neighbour: Route | None = None,
    ) -> None:
        """`reach` is about how far the guess leaves each t from its best.

        A finished run at a neighbouring radius lends what it has learnt of the norm.
        """
        self.program, self.design = program, program.design
        x, t = _first_guess(program) if guess is None else (guess, self.design.arguments(guess))
        self.point = Point(x, program.best_lam(x, t) if program.radius else 0.0, t)
        self.kinks = Kinks(program, reach) if program.has_kinks else None
        self.price = Price(program) if program.radius else None
        self.terms = [term for term in (smooth_term(program), self.kinks) if term]
        self.t_per_lam, self.pivots_left = 1.0, PIVOTS * self.design.size + 500
        if self.price and isinstance(neighbour, Newton) and neighbour.price:
            self.price.norm = neighbour.price.norm

    @property
    def x(self) -> Array:
        return self.point.x

    def steps(self) -> Iterator[float]:
        n = self.design.n
        for _ in range(MAX_STEPS if self.price or self.kinks else MAX_ORDINARY_STEPS):
            start, length = self.point, 1.0
            self.step, promised, drag = self._direction()
            self.point = self._along(start, length)
            gap = drag + self._follow(start)
            if not gap <= max(promised / 4, 1e-9 * n):  # else the step has plainly done good
                length, reached = self._search(start, promised)
                gap = self._gap_after_search(gap if length == 1 else gap + promised, reached)
            yield gap / n
            if not self._goes_on(length, has_moved=length > 0 and promised > 1e-16 * n):
                return

    def candidate(self) -> Candidate:
        duals = [term.dual() for term in self.terms]
        return Candidate(self.x, Dual(*np.add.reduce(duals)) if len(duals) > 1 else duals[0])

    def _direction(self) -> tuple[Point, float, float]:
        """The best step, the fall that its slopes promise, and what damping adds to the gap."""
        expansion = self._expansion()
        damping = self._damping(expansion)
        diagonal_of(expansion.hessian)[:] += damping
        groups = self.kinks.rows(expansion) if self.kinks else []
        if self.price:
            self.price.expand(expansion)
        quadratic = Quadratic(expansion.hessian, expansion.gradient, self.pivots_left)
        if self.price:
            step, multipliers = self.price.minimise(quadratic, groups)
        else:
            step, multipliers = quadratic.solve(groups)
        self.pivots_left = quadratic.pivots_left
        if self.kinks:
            self.kinks.accept(multipliers)
        promised = -float(expansion.gradient @ step) - sum(rows.fine(step) for rows in groups)
        drag = float(damping @ np.abs(step * (expansion.unknowns + step)))
        x_step = np.zeros(self.design.size)
        x_step[expansion.free] = step[:-1]
        return Point(x_step, step.item(-1), step[:-1] @ expansion.columns), promised, drag

    def _expansion(self) -> Expansion:
        point = self.point
        first, *others = (term.slopes(point) for term in self.terms)
        gradient = self.design.columns @ sum(others, first)
        free = self.price.free(point, gradient) if self.price else slice(None)
        unknowns = np.concatenate((point.x[free], (point.lam,)))
        expansion = Expansion(
            free,
            unknowns,
            self.design.columns[free],
            self.design.spreads[free],
            np.concatenate((gradient[free], (0.0,))),
            np.zeros((len(unknowns), len(unknowns))),
        )
        for term in self.terms:
            term.expand(expansion)
        return expansion

    def _damping(self, expansion: Expansion) -> Array:
        """In proportion to each unknown's effect on t, so that units do not matter."""
        effects = (self.x * self.design.spreads)[: self.design.d]
        if self.price and (size := math.sqrt(effects @ effects)) > 1e-6:
            self.t_per_lam = size / self.point.lam
        scales = np.concatenate((expansion.spreads, (self.t_per_lam,)))
        scales[scales == 0] = 1.0
        return (DAMPING if self.price or self.kinks else 1e-16) * expansion.density * scales**2

    def _follow(self, start: Point) -> float:
        """Carry the dual point to the end of the step, and estimate the gap there."""
        gap = sum(term.follow(self.step, self.point) for term in self.terms)
        return gap + self.price.misfit(start, self.step, self.point) if self.price else gap

    def _search(self, start: Point, promised: float) -> tuple[float, float]:
        """Halve the step until it keeps some of its promise. Returns its length and the total."""
        before, length = self._total(start), 1.0
        while length > 1e-4:
            reached = self._total(self.point)
            if reached <= before * (1 + 1e-14) - 0.05 * length * promised:
                return length, reached
            length /= 2
            self.point = self._along(start, length)
        self.point = start
        return 0.0, before

    def _gap_after_search(self, gap: float, reached: float) -> float:
        """The referee also holds the constant model, which may be nearer to the bound than ours."""
        behind = max(reached - self.design.n * self.program.ceiling, 0.0)
        return min(abs(gap - behind), reached)

    def _goes_on(self, length: float, has_moved: bool) -> bool:
        """Even a step that went nowhere may have shown which corners the next one must see."""
        if self.kinks is None:
            return has_moved
        self.kinks.narrow(self.step, length)
        return (has_moved or not self.kinks.is_settled) and self.kinks.misses < 2

    def _along(self, start: Point, length: float) -> Point:
        """λ follows its step only where flips can hold it above what the model needs."""
        x, lam = start.x + length * self.step.x, 0.0
        if self.price:
            lam = (start.lam + length * self.step.lam) * self.program.has_flips
            lam = max(lam, self.program.lam_needed(x))
        return Point(x, lam, start.t + length * self.step.t)

    def _total(self, point: Point) -> float:
        total = sum(term.total(point) for term in self.terms)
        return total + self.price.total(point) if self.price else total


def has_no_minimiser(program: Program, x: Array | None) -> bool:
    """Whether the loss can be lowered for ever, by raising some margins and lowering none.

    At a minimiser Newton's steps die away. Without one, each raises some margin by at least 1.
    """
    if x is None or program.radius or program.has_kinks or not program.loss.classifies:
        return False
    newton = Newton(program, x)
    if newton.point.t.min() > 0:
        return True
    for gap in newton.steps():
        if gap < 1e-12 or newton.step.t.max() < 0.5:
            break
    return bool(newton.step.t.max() >= 0.5)


def _first_guess(program: Program) -> tuple[Array, Array]:
    """Off the norm's tip, along its direction of steepest descent, as far as looks worth while."""
    design, loss, x = program.design, program.loss, np.zeros(program.design.size)
    if not program.radius:
        return x, design.offset
    downhill = design.columns[: design.d] @ constant_dual(program).slopes / -design.n
    mixed = design.mixing.times_root if design.mixing else np.asarray
    x[: design.d] = mixed(steepest_unit_vector(mixed(downhill), program.q))
    fall = downhill @ x[: design.d]
    curvature = float(loss.curvature(np.zeros(()))) / program.power if loss.curvature else 0.5
    effects = x @ design.columns
    length = max(fall - program.radius, fall / 10) / (curvature * rms(effects) ** 2)
    return length * x, design.offset + length * effects
