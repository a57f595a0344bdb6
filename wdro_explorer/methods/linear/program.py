"""The one convex programme behind all four losses, in the coordinates of a `Design`.

    minimise   data(t, λ) + radius · price(λ)   over x = (w, b) and λ ≥ ‖w‖_q

                     data(t, λ)                        price(λ)        radius
    classifiers      mean max(ℓ(t), ℓ(−t) − κλ)        λ               ε
    absolute error   mean |t|                          max(λ, floor)   ε
    squared error    √(mean t²)                        √(λ² + floor²)  √ε

The worst-case loss is (unit × objective) to the cost's power.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from ...problem.checks import Array
from ...problem.cost import p_norm
from ...problem.losses import LipschitzLoss, SquaredLoss
from ...problem.problem import Problem
from ...problem.risk import flip_gains, marginal_gain_per_cost
from .design import Design

ExactLoss = LipschitzLoss | SquaredLoss

SMALLEST_GAP = 1e-12
"""No route aims below this gap in the objective, which would only cost it its last digits."""

BREAKDOWNS = (np.linalg.LinAlgError, ArithmeticError)
"""How a route's arithmetic may fail. That ends the route, not the solve."""


class Parabola(NamedTuple):
    """½ xᵀ·hessian·x + linear·x."""

    hessian: Array
    linear: Array


class Plane(NamedTuple):
    """An affine function of t and λ."""

    in_t: float
    in_lam: float
    offset: float


class Solved(NamedTuple):
    """A radius, a proven lower bound on the objective there, and the fit's λ."""

    radius: float = 0.0
    bound: float = 0.0
    lam: float = 0.0


@dataclass(frozen=True, eq=False)
class Program:
    """`flip_price` is κ where labels can flip, else infinite. In regression κ sets `floor`.

    Attributes:
        below: What is known from a radius no larger than this one.
        ceiling: The objective of the best constant model.
        parabola: Stands in for the smooth part of the loss, which leaves the samples their kinks.
    """

    design: Design
    loss: ExactLoss
    radius: float
    p: float
    q: float
    flip_price: float
    floor: float
    below: Solved
    ceiling: float
    parabola: Parabola | None = None

    @property
    def power(self) -> int:
        return self.loss.natural_power

    @property
    def has_flips(self) -> bool:
        return self.flip_price < math.inf

    @property
    def has_kinks(self) -> bool:
        return self.has_flips or self.loss.curvature is None

    @property
    def pieces(self) -> list[Plane]:
        """A sample's loss is its smooth part plus the highest of these. A flipped one is last."""
        assert isinstance(self.loss, LipschitzLoss)
        pieces = [Plane(slope, 0.0, offset) for slope, offset in self.loss.pieces or [(0.0, 0.0)]]
        if self.has_flips and (flipped := self.loss.flipped):
            pieces.append(Plane(flipped.slope, -self.flip_price, flipped.offset))
        return pieces

    @property
    def least_lam(self) -> float:
        """The floor is a constraint under max(λ, floor), and a leg of the curve √(λ² + floor²)."""
        return self.floor if self.power == 1 else 0.0

    @property
    def leg(self) -> float:
        return self.floor - self.least_lam

    def lam_needed(self, x: Array) -> float:
        return max(float(p_norm(self.design.normed(x), self.q)), self.least_lam)

    def best_lam(self, x: Array, t: Array) -> float:
        """The λ that goes best with the model x, whose arguments are t."""
        if not self.has_flips:
            return self.lam_needed(x)
        gains = flip_gains(self.loss, t)
        return max(self.lam_needed(x), marginal_gain_per_cost(gains, self.radius, self.flip_price))


class Dual(NamedTuple):
    """A line under each sample's loss: its slope in t, and the share of the sample that flips."""

    slopes: Array
    flips: Array


class Candidate(NamedTuple):
    """What a route proposes: a model and a dual point. Neither is trusted.

    `gradient` is what the route believes the dual point's gradient in x to be, if it says.
    """

    x: Array
    dual: Dual
    gradient: Array | None = None


class Route(Protocol):
    """A method for the programme."""

    name: str

    @property
    def x(self) -> Array:
        """The model that the last step reached."""

    def steps(self) -> Iterator[float]:
        """Step towards the optimum, yielding an estimate of the gap each time."""

    def candidate(self) -> Candidate:
        """Where the last step ended."""


def exact_loss(problem: Problem) -> ExactLoss:
    assert isinstance(problem.loss, ExactLoss)
    return problem.loss


def make_program(
    problem: Problem, design: Design, solved: Solved | None = None, constant_value: float = math.inf
) -> Program:
    loss, kappa, root = exact_loss(problem), problem.kappa, 1 / problem.power
    can_flip = loss.classifies and (problem.eps > 0 or kappa == 0)
    return Program(
        design=design,
        loss=loss,
        radius=problem.eps**root,
        p=problem.p,
        q=problem.cost.q,
        flip_price=kappa if can_flip else math.inf,
        floor=0.0 if loss.classifies else kappa**-root / design.unit,
        below=solved if solved and solved.radius <= problem.eps**root else Solved(),
        ceiling=constant_value**root / design.unit,
    )
