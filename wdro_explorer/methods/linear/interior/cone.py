"""The price of steepness, with its constraint ‖w‖_q ≤ λ, as the interior-point method sees it.

The norm is hard on Newton's method: it has corners at q = 1 and q = ∞, nearly so beside them, and
a tip at 0. So λ is shared out among the coordinates instead. With α = 1/q the constraint is

    ±wⱼ ≤ rⱼ^α λ^(1−α),    rⱼ ≥ 0,    Σ rⱼ ≤ λ.

These geometric means bend gently for every q, and at both ends they are the usual linear programme.
The slacks are held in that order, followed by that of λ's floor.
"""

import math
from typing import NamedTuple

import numpy as np

from ....problem.checks import Array
from ..program import Program
from .terms import Term


class ConeCurvature(NamedTuple):
    """A `Curvature` in w and λ, with one more square, which comes from the sum of the shares."""

    diagonal: Array
    shift: Array
    corner: float
    sum_in_w: Array
    sum_in_lam: float


class Cone(Term):
    """Its vector is w and its scalar λ."""

    def __init__(self, program: Program) -> None:
        self.d, self.alpha, self.radius = program.design.d, 1 / program.q, program.radius
        self.floor, self.leg = program.least_lam, program.leg

    def first_lam(self) -> float:
        """Where the price is about 1 above its least, like the loss of the first model."""
        return self.floor + 1 / self.radius + math.sqrt(self.leg / self.radius)

    def start(self, vector: Array, scalar: float) -> tuple[Array, Array]:
        """Equal shares, with multipliers that already balance in r and λ."""
        d, alpha, lam = self.d, self.alpha, scalar
        share, mean = lam / (2 * d), lam * (2 * d) ** -alpha
        slope = self.radius * lam / math.hypot(lam, self.leg)
        products = np.array([1.0, 0.25, alpha + 0.25])
        products *= 0.9 * min(slope * lam, 1.0) / products.sum()
        s = np.array([mean, share, lam / 2, 1 / self.radius if self.floor else lam])
        z = np.append(products / s[:3] / (2 * d, d, 1), slope - products.sum() / lam)
        return s.repeat((2 * d, d, 1, 1)), z.repeat((2 * d, d, 1, 1))

    def linearise(self, vector: Array, scalar: float, s: Array, stiffness: Array) -> ConeCurvature:
        d, alpha, w, lam = self.d, self.alpha, vector, scalar
        z = stiffness * s
        above, below, positive = stiffness[:d], stiffness[d : 2 * d], stiffness[2 * d : -2]
        r = s[2 * d : -2]
        self.ratio = ratio = r / lam
        in_lam = ratio**alpha  # each mean, over λ
        self.in_r = alpha * in_lam / ratio
        mean = lam * in_lam
        self.error = np.concatenate((mean - w, mean + w)) - s[: 2 * d]
        self.error_pull = stiffness[: 2 * d] * self.error
        pressure = z[:d] + z[d : 2 * d]
        self.curve = (1 - alpha) * pressure * self.in_r / r

        # Write Δr = ρ + drift·Δλ, which parts ρ from λ in r's own curvature. Then eliminate ρ.
        own = self.curve + positive
        self.drift = self.curve / own * ratio
        self.in_lam = (1 - alpha) * in_lam + self.in_r * self.drift
        both = above + below
        self.side = (above - below) / both
        coupling = both * self.in_r
        self.softness = 1 / (coupling * self.in_r + own)
        self.carry = coupling * self.softness
        remainder = both * own * self.softness

        # The shares are tied by their sum alone, which adds a matrix of rank one.
        self.unshared = 1 - self.drift.sum()
        self.sum_softness = 1 / stiffness[-2]
        self.sum_root = (self.sum_softness + self.softness.sum()) ** -0.5
        self.row = self.sum_root * self.carry * self.side
        self.row_lam = -self.sum_root * (self.carry @ self.in_lam + self.unshared)

        multiplier = z[-2] + z[-1] + (1 - alpha) * (pressure @ in_lam) if self.leg else 0.0
        corner = self._linearise_price(lam, multiplier) + stiffness[-1]
        corner += (self.drift * positive) @ ratio
        direct, leaning = 4 * above * below / both, remainder * self.side
        diagonal = direct + leaning * self.side
        share = self.in_lam / diagonal
        corner += (remainder * direct * share) @ self.in_lam
        return ConeCurvature(diagonal, -leaning * share, corner, self.row, self.row_lam)

    def gradient(self, aim: Array) -> tuple[Array, float]:
        d = self.d
        pulls, positive = aim[: 2 * d] - self.error_pull, aim[2 * d : -2]
        above, below = pulls[:d], pulls[d:]
        both = above + below
        self.on_shares = self.in_r * both + positive
        self.on_sum = self.sum_root**2 * (
            aim[-2] * self.sum_softness + self.on_shares @ self.softness
        )
        carried = self.carry * (self.on_shares - self.on_sum)
        on_lam = (
            self.in_lam @ (both - carried) + positive @ self.drift + self.unshared * self.on_sum
        )
        return above - below - self.side * carried, self.price_slope - on_lam - aim[-1]

    def follow(self, vector_step: Array, scalar_step: float) -> Array:
        on_sum = self.on_sum + self.sum_root * (self.row @ vector_step + self.row_lam * scalar_step)
        lifted = self.in_lam * scalar_step
        rho = self.carry * (self.side * vector_step - lifted)
        rho += (self.on_shares - on_sum) * self.softness
        mean, r = self.in_r * rho + lifted, rho + self.drift * scalar_step
        self.turn = r - self.ratio * scalar_step
        step = np.concatenate(
            (mean - vector_step, mean + vector_step, r, (scalar_step - r.sum(), scalar_step))
        )
        step[: 2 * self.d] += self.error
        return step

    def bend(self) -> float:
        return float((self.curve * self.turn) @ self.turn)

    def resistance(self, z: Array) -> Array:
        """The gradient in w that these multipliers would balance."""
        return z[self.d : 2 * self.d] - z[: self.d]

    def _linearise_price(self, lam: float, multiplier: float) -> float:
        """Note the price's slope and return its curvature.

        The curvature of √(λ² + leg²) hides near 0, so Newton's method would overshoot. Putting the
        constraint's multiplier for one of the two slopes in it cures that, and is exact at the end.
        """
        hypotenuse = math.hypot(lam, self.leg)
        self.price_slope = self.radius * lam / hypotenuse
        if not self.leg:
            return 0.0
        return max(self.radius - multiplier * lam / hypotenuse, 0.0) / hypotenuse
