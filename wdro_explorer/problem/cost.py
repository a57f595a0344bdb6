"""The ground cost: what the adversary pays to move one unit of mass.

Moving features by Δx costs ‖Σ^½ Δx‖_p to the power 1 or 2. Changing the target by Δy adds κ|Δy| to
the same power of Δy, and flipping a label adds κ.
"""

import math
from dataclasses import dataclass

import numpy as np

from .checks import Array
from .metric import Metric


def conjugate_exponent(p: float) -> float:
    """The q with 1/p + 1/q = 1."""
    if p == 1:
        return math.inf
    return 1.0 if p == math.inf else p / (p - 1)


def p_norm(rows: Array, p: float) -> Array:
    """The p-norm along the last axis, free of overflow however large p is."""
    if p == 2:
        return np.sqrt(np.einsum("...j,...j->...", rows, rows))
    sizes = np.abs(rows, order="F")  # many short rows reduce fastest a column at a time
    if p == 1:
        return sizes.sum(axis=-1)
    largest = sizes.max(axis=-1)
    if p == math.inf:
        return largest
    sizes /= np.where(largest > 0, largest, 1.0)[..., None]
    sizes **= p
    return largest * sizes.sum(axis=-1) ** (1 / p)


def steepest_unit_vector(w: Array, p: float) -> Array:
    """The u of unit p-norm that maximises w·u. Ties go to the lowest index."""
    sizes = np.abs(w)
    if p == 1 or not sizes.any():
        first = np.argmax(sizes >= sizes.max() * (1 - 1e-7))  # optima sit exactly on these ties
        u = np.zeros_like(w)
        u[first] = -1.0 if w[first] < 0 else 1.0
        return u
    u = np.sign(w) * (sizes / sizes.max()) ** (conjugate_exponent(p) - 1)
    return u / p_norm(u, p)


@dataclass(frozen=True, eq=False)
class GroundCost:
    metric: Metric
    p: float
    kappa: float
    power: int

    @property
    def q(self) -> float:
        return conjugate_exponent(self.p)

    def distance(self, moves: Array) -> Array:
        """‖Σ^½ Δx‖_p of each move."""
        return p_norm(self.metric.times_root(moves), self.p)

    def steepness(self, theta: Array) -> float:
        """L = ‖Σ^-½ θ‖_q: the most that the score θ·x can change over a unit distance."""
        return float(p_norm(self.metric.over_root(theta), self.q))

    def steepest_direction(self, theta: Array) -> Array:
        """The move v of unit distance with θ·v = L."""
        return self.metric.over_root(steepest_unit_vector(self.metric.over_root(theta), self.p))

    def of_moves(self, moves: Array, target_changes: Array | None = None) -> Array:
        """The cost of each move. A flipped label counts as a target change of 1."""
        costs = np.zeros(len(moves))
        moved = np.flatnonzero(np.einsum("ij->i", moves != 0))  # often only a few have
        moves = moves if len(moved) == len(moves) else moves.take(moved, axis=0)
        costs[moved] = self.distance(moves) ** self.power
        if target_changes is not None:
            changed = target_changes != 0  # an unchanged target is free even at κ = ∞
            costs[changed] += self.kappa * np.abs(target_changes[changed]) ** self.power
        return costs
