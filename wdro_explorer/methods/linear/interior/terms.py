"""The terms of the objective that depend on the samples, as the interior-point method sees them.

A term depends on a vector (here the arguments t) and on one scalar. It may have inequalities, each
with a slack s > 0 and a multiplier z > 0, and unknowns of its own. It eliminates all of those in
closed form, so that the method is left with a small linear system in the model alone.
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from ....problem.checks import Array
from ....problem.losses import SquaredLoss
from ..program import Dual, Program

NOTHING = np.empty(0)
WARM_WIDTH = 0.01
"""How far inside its inequalities a warm start begins, where a cold one begins at 1."""


class Curvature(NamedTuple):
    """The quadratic form Σ diagonalᵢ (vᵢ + shiftᵢ λ)² + corner λ², in a term's vector and scalar.

    Held as completed squares, it keeps the small corner that subtraction would lose.
    """

    diagonal: Array
    shift: Array | None = None
    corner: float = 0.0

    def plus(self, diagonal: Array) -> "Curvature":
        """Add Σ diagonalᵢ vᵢ², and complete the squares again."""
        total = self.diagonal + diagonal
        if self.shift is None:
            return Curvature(total, None, self.corner)
        shift = self.shift * self.diagonal / total
        return Curvature(total, shift, self.corner + float((shift * diagonal) @ self.shift))


class Term:
    """Each step calls `linearise` once, then `gradient` and `follow` for each direction it tries.

    Newton's equations make the new multipliers aim − stiffness·Δs, where the stiffness is z/s and
    the method chooses `aim`.
    """

    def start(self, vector: Array, scalar: float) -> tuple[Array, Array]:
        """Positive slacks and multipliers to begin with."""
        return NOTHING, NOTHING

    def resume(self, vector: Array, scalar: float, neighbour: Self) -> tuple[Array, Array]:
        """The same, for a start close to the answer."""
        return NOTHING, NOTHING

    def linearise(self, vector: Array, scalar: float, s: Array, stiffness: Array) -> Any:
        """Note the derivatives at this point, and return the term's curvature."""
        raise NotImplementedError

    def gradient(self, aim: Array) -> tuple[Array, float]:
        """The first derivatives in the vector and the scalar, after the elimination."""
        raise NotImplementedError

    def follow(self, vector_step: Array, scalar_step: float) -> Array:
        """The step of the slacks that goes with this step of the model."""
        raise NotImplementedError

    def bend(self) -> float:
        """The curvature along that step: roughly what Newton's linear equations get wrong."""
        return 0.0

    def trusted_length(self, length: float, gap: float) -> float:
        """How much of `length` can be taken before the linearisation misleads."""
        return length

    def advance(self, length: float) -> None:
        """Move the term's own unknowns."""

    def dual(self, vector: Array, z: Array) -> Dual:
        raise NotImplementedError


class Kinks(Term):
    """The mean of levels uᵢ, each above a few pieces that are affine in (tᵢ, λ)."""

    def __init__(self, program: Program) -> None:
        self.weights = program.design.weights
        self.slopes, self.offsets = np.hsplit(np.array(program.pieces), [2])
        self.has_flips = program.has_flips
        self.apart = (self.slopes[1] - self.slopes[0]).tolist()
        self.in_t, self.in_lam = self.slopes[:, :1], self.slopes[:, 1:]

    def start(self, vector: Array, scalar: float, width: float = 1.0) -> tuple[Array, Array]:
        pieces = self.in_t * vector + (self.in_lam * scalar + self.offsets)
        # A pool of many samples gets the products of one, or its barrier would outweigh the rest.
        s = pieces.max(axis=0) - pieces + width * self.weights.min() / self.weights
        return s.ravel(), (self.weights / (s * (1 / s).sum(axis=0))).ravel()

    def resume(self, vector: Array, scalar: float, neighbour: Self) -> tuple[Array, Array]:
        return self.start(vector, scalar, width=WARM_WIDTH)

    def linearise(self, vector: Array, scalar: float, s: Array, stiffness: Array) -> Curvature:
        """Eliminating a level leaves the covariance of its pieces' slopes, weighted by z/s."""
        stiffness = stiffness.reshape(len(self.offsets), -1)
        self.total = np.add.reduce(stiffness)
        self.shares = stiffness / self.total
        self.mean_slopes = self.slopes.T @ self.shares
        in_t, in_lam = self.apart
        if len(stiffness) == 2:
            diagonal = self.shares[0] * stiffness[1] * in_t**2
            return Curvature(diagonal, np.full_like(diagonal, in_lam / in_t) if in_lam else None)
        # The third piece is the flipped one. It competes with the first two taken as one.
        rest = stiffness[0] + stiffness[1]
        lead = self.slopes[2, 0] - self.slopes[:2, 0] @ stiffness[:2] / rest
        flip = Curvature(self.shares[2] * rest * lead**2, self.slopes[2, 1] / lead)
        return flip.plus(stiffness[0] * stiffness[1] / rest * in_t**2)

    def gradient(self, aim: Array) -> tuple[Array, float]:
        aim = aim.reshape(self.shares.shape)
        self.excess = np.add.reduce(aim) - self.weights
        in_t, in_lam = self.slopes.T @ aim - self.mean_slopes * self.excess
        return in_t, in_lam.sum() if self.has_flips else 0.0

    def follow(self, vector_step: Array, scalar_step: float) -> Array:
        level = self.excess / self.total + self.mean_slopes[0] * vector_step
        pieces = self.in_t * vector_step
        if self.has_flips:
            level += self.mean_slopes[1] * scalar_step
            pieces[-1] += self.in_lam[-1] * scalar_step
        return (level - pieces).ravel()

    def put_back(self, s: Array, z: Array, s_step: Array, z_step: Array, products: Array) -> None:
        """After a bold step, raise levels and multipliers in place until all are safely inside.

        A slack keeps a twentieth of what it was, a multiplier a fifth, and the two their product.
        The steps and products are used up, since a million samples leave no room for copies.
        """
        shape = self.shares.shape
        slacks, multipliers = s.reshape(shape), z.reshape(shape)
        s_step *= -0.05 / 0.95
        s_step -= s
        slacks += 0.95 * np.maximum.reduce(s_step.reshape(shape), initial=0.0)
        z_step -= z
        np.maximum(z, np.multiply(z_step, -0.2, out=z_step), out=z)
        np.maximum(z, np.divide(products, s, out=products), out=z)
        multipliers *= self.weights / np.add.reduce(multipliers)

    def dual(self, vector: Array, z: Array) -> Dual:
        shares = z.reshape(len(self.offsets), -1)
        shares = shares / np.add.reduce(shares)
        return Dual(self.slopes[:, 0] @ shares, shares[-1] * self.has_flips)


class Smooth(Term):
    """The mean of a twice differentiable loss."""

    def __init__(self, program: Program) -> None:
        self.loss, self.weights = program.loss, program.design.weights

    def linearise(self, vector: Array, scalar: float, s: Array, stiffness: Array) -> Curvature:
        assert self.loss.curvature is not None
        self.t = vector
        self.slopes = self.weights * self.loss.slope(vector)
        self.curvatures = self.weights * self.loss.curvature(vector)
        return Curvature(self.curvatures)

    def gradient(self, aim: Array) -> tuple[Array, float]:
        return self.slopes, 0.0

    def follow(self, vector_step: Array, scalar_step: float) -> Array:
        self.step = vector_step
        return NOTHING

    def bend(self) -> float:
        return float(self.curvatures @ self.step**2)

    def trusted_length(self, length: float, gap: float) -> float:
        """Halve the step until the loss rises by little more than its parabola says."""
        if length * np.abs(self.step).max() < 1:
            return length
        now, slope, bend = self._mean(0.0), self.slopes @ self.step, self.bend()
        while self._mean(length) > now + length * slope + length * (0.9 * bend + 0.1 * gap) + 1e-15:
            length /= 2
        return length

    def dual(self, vector: Array, z: Array) -> Dual:
        return Dual(self.loss.slope(vector), np.zeros_like(vector))

    def _mean(self, length: float) -> float:
        return float(self.weights @ self.loss.value(self.t + length * self.step))


class RootMeanSquare(Term):
    """√(mean t²), as the minimum over σ ≥ 0 of mean t²/2σ + σ/2. Its scalar is σ.

    The slopes u = t/σ are unknowns of their own, so that they survive an exact fit, where σ = 0.
    """

    def __init__(self, program: Program) -> None:
        self.weight = 1 / program.design.n

    def start(self, vector: Array, scalar: float) -> tuple[Array, Array]:
        self.u = np.zeros_like(vector)
        return np.array([scalar]), np.array([0.5])

    def resume(self, vector: Array, scalar: float, neighbour: Self) -> tuple[Array, Array]:
        self.u = 0.999 * neighbour.u
        spare = 1 - self.weight * float(self.u @ self.u)
        return np.array([scalar]), np.array([max(spare, 1e-3) / 2])

    def linearise(self, vector: Array, scalar: float, s: Array, stiffness: Array) -> Curvature:
        self.t, self.sigma = vector, s[0]
        curvature = self.weight / self.sigma
        self.in_t = curvature * vector
        self.in_sigma = (1 + self.weight * (self.u @ self.u)) / 2 - self.u @ self.in_t
        return Curvature(np.full(len(vector), curvature), -self.u, stiffness[0])

    def gradient(self, aim: Array) -> tuple[Array, float]:
        return self.in_t, self.in_sigma - aim[0]

    def follow(self, vector_step: Array, scalar_step: float) -> Array:
        self.u_step = (self.t + vector_step - self.u * (self.sigma + scalar_step)) / self.sigma
        return np.array([scalar_step])

    def bend(self) -> float:
        return self.sigma * self.weight * float(self.u_step @ self.u_step)

    def trusted_length(self, length: float, gap: float) -> float:
        return min(length, math.sqrt(self.sigma / (self.bend() + 1e-300)))

    def advance(self, length: float) -> None:
        self.u = self.u + length * self.u_step

    def dual(self, vector: Array, z: Array) -> Dual:
        return Dual(self.u, np.zeros_like(vector))


def sample_terms(program: Program) -> list[Term]:
    if isinstance(program.loss, SquaredLoss):
        return [RootMeanSquare(program)]
    if program.loss.pieces or program.parabola:
        return [Kinks(program)]
    return [Smooth(program), Kinks(program)] if program.has_flips else [Smooth(program)]
