"""The one form that every problem here takes, in units that a conic solver copes with.

At a point ξ reached from sample i, the loss less λ times the price of any change of label is

    max over pieces k of   slopes[k]·(w·ξ) + t_slopes[k]·t + offsets[i, k] − λ·tolls[i, k].

The decision is a vector w and a number t: a model and its intercept, a portfolio and its value at
risk, or the constant 1 and an order.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...problem.checks import Array
from ...problem.cost import GroundCost

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False, kw_only=True)
class Pieces:
    """A piecewise-affine loss on a box.

    Attributes:
        offered: Which pieces each sample can reach.
        flips: Which of them take a change of label, at the price `toll`.
        least_lam: The loss that a unit of budget buys by moving a target.
        w, t: The decision's parts where they are given, and None where they are to be chosen.
        on_simplex: Whether a chosen w must be non-negative and sum to 1.
    """

    X: Array
    lower: Array
    upper: Array
    cost: GroundCost
    eps: float
    slopes: Array
    t_slopes: Array
    offsets: Array
    offered: Mask
    flips: Mask
    toll: float = 0.0
    least_lam: float = 0.0
    w: Array | None = None
    t: float | None = None
    on_simplex: bool = False

    @cached_property
    def tolls(self) -> Array:
        return np.where(self.flips, self.toll, 0.0)

    @cached_property
    def movable(self) -> Mask:
        """The pieces whose loss a move can change."""
        return self.offered & (self.slopes != 0)

    @cached_property
    def headroom(self) -> Array:
        return np.maximum(self.upper - self.X, 0.0)

    @cached_property
    def legroom(self) -> Array:
        return np.maximum(self.X - self.lower, 0.0)

    @cached_property
    def ample_eps(self) -> float:
        """A budget that can flip every sample and take it to any wall, or right across the data."""
        room = np.nan_to_num([self.headroom, self.legroom], posinf=0.0).max(axis=(0, 1))
        steps = np.diag(np.maximum(room, np.ptp(self.X, axis=0)))
        return 1 + 2 * (float(self.cost.distance(steps).sum()) + self.toll)

    @property
    def separable(self) -> bool:
        """Whether a move's cost is a sum over the features."""
        return self.X.shape[1] == 1 or (self.cost.p == 1 and self.cost.metric.is_diagonal)

    @property
    def w_is_free(self) -> bool:
        return self.w is None and not self.on_simplex

    @property
    def t_is_free(self) -> bool:
        """A model also has an intercept in any constant column that the wall holds still."""
        pinned = (self.lower == self.upper) & (self.lower != 0)
        return self.t is None or (self.w_is_free and bool(pinned.any()))

    def levels(self, w: Array, t: float) -> Array:
        """Each piece's loss at each sample, or −∞ where it is not offered."""
        levels = np.outer(self.X @ w, self.slopes) + t * self.t_slopes + self.offsets
        return np.where(self.offered, levels, -math.inf)

    def room(self, moves: Array) -> Array:
        """How far each sample can go the way of `moves`, feature by feature (n × pieces × d)."""
        return np.where(moves > 0, self.headroom[:, None], self.legroom[:, None])

    def spending(self, plan: "Plan") -> float:
        return float((self.cost.distance(plan.moves) + plan.masses * self.tolls).sum())


class Decision(NamedTuple):
    """A point of the minimisation. `relief[i, k]` is the part of a piece's slope that walls bear.

    It is Cᵀg for the wall's multipliers g: positive against an upper bound, negative at a lower.
    """

    w: Array
    t: float
    lam: float
    relief: Array


class Plan(NamedTuple):
    """A point of the dual. Sample i sends `masses[i, k]` to X[i] + moves[i, k] / masses[i, k].

    A move with no mass stands for a sliver that escapes through an open side.
    """

    masses: Array
    moves: Array
