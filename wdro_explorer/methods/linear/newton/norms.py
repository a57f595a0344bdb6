"""The constraint ‖w‖_q ≤ λ as linear rows, faces·(w, λ) ≤ 0, and the curvature they leave out."""

import math

import numpy as np

from ....problem.checks import Array, Indices
from ....problem.cost import p_norm
from ..algebra import diagonal_of


class Norm:
    """Multipliers are in shares of the budget.

    Attributes:
        overspend: By what share the last step's dual point exceeds the budget.
    """

    faces: Array
    overspend = 0.0

    def linearise(self, w: Array, gradient: Array) -> Array | None:
        """Set the faces for a step from w, and return the curvature, if there is any."""
        raise NotImplementedError

    def settle(self, step: Array, multipliers: Array) -> bool:
        """Learn from a step in w. False if that changed the faces, so it must be taken again."""
        return True

    def zeros(self, multipliers: Array) -> Indices | None:
        """The entries of w that the step leaves at exactly 0."""
        return None


class Cube(Norm):
    """q = ∞, where every face can be listed."""

    def __init__(self, d: int) -> None:
        self.faces = np.column_stack([np.vstack([np.eye(d), -np.eye(d)]), np.full(2 * d, -1.0)])

    def linearise(self, w: Array, gradient: Array) -> None:
        return None


class Diamond(Norm):
    """q = 1. Of the 2ᵈ faces take the one over w's orthant, and wall that orthant in."""

    def linearise(self, w: Array, gradient: Array) -> None:
        self._enter(np.copysign(1.0, np.where(w, w, -gradient)))

    def settle(self, step: Array, multipliers: Array) -> bool:
        """A coefficient that leans on its wall with twice the face's force gains by crossing it."""
        crossing = multipliers[1:] > 2 * multipliers[0] + 1e-9
        if not crossing.any():
            return True
        self._enter(np.where(crossing, -self.signs, self.signs))
        return False

    def zeros(self, multipliers: Array) -> Indices:
        return multipliers[1:].nonzero()[0]

    def _enter(self, signs: Array) -> None:
        self.signs, self.faces = signs, np.zeros((len(signs) + 1, len(signs) + 1))
        self.faces[0, :-1], self.faces[0, -1] = signs, -1.0
        diagonal_of(self.faces[1:, :-1])[:] = -signs


class Round(Norm):
    """1 < q < ∞: the tangent plane. The curvature counts for as much as that plane last did."""

    def __init__(self, q: float, d: int) -> None:
        self.q, self.faces = q, np.full((1, d + 1), -1.0)
        self.multiplier, self.largest = 1.0, 0.0
        self.slope_wanted: Array | None = None

    def linearise(self, w: Array, gradient: Array) -> Array:
        norm = float(p_norm(w, self.q))
        self.largest = max(self.largest, norm)
        self.norm = max(norm, 1e-7 * self.largest)  # at the tip the curvature would be infinite
        unit = w / norm
        powers = (np.abs(unit) + 1e-12) ** (self.q - 2)
        self.faces[0, :-1] = slope = unit * powers
        bends = self._bends(unit, slope, (self.q - 1) * powers)
        along = bends * unit  # a norm is straight along w
        self.curvature = along[:, None] * (along / -(along @ unit))
        diagonal_of(self.curvature)[:] += bends
        self.curvature *= self.multiplier / self.norm
        return self.curvature

    def settle(self, step: Array, multipliers: Array) -> bool:
        before, self.multiplier = self.multiplier, multipliers.item(0)
        turn = self.curvature @ step
        excess = before * abs(float(turn @ step)) / self.norm
        self.overspend = excess / (math.sqrt(self.multiplier**2 + excess) + self.multiplier + 1e-99)
        if self.q != 2 and self.multiplier > 0:
            self.slope_wanted = (self.faces[0, :-1] + turn / self.multiplier).clip(-1.0, 1.0)
        return True

    def _bends(self, unit: Array, slope: Array, tangents: Array) -> Array:
        """How fast each entry of the slope changes, on the way to where the last step wanted it.

        Far from q = 2 the derivative changes too fast to be trusted, and this chord does not.
        """
        if (wanted := self.slope_wanted) is None:
            return tangents
        apart = unit - np.copysign(np.abs(wanted) ** (1 / (self.q - 1)), wanted)
        chords = (slope - wanted) / apart
        return np.where((np.abs(apart) > 1e-9) & (chords > 0), chords, tangents)


def norm_for(q: float, d: int) -> Norm:
    if q == math.inf or d == 1:
        return Cube(d)
    return Diamond() if q == 1 else Round(q, d)
