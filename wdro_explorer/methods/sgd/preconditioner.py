"""Steps scaled by curvature, so that no unit, Σ or radius needs tuning.

The scale is a running mean of the batches' Hessians. A sample's local maxima are weighed at a
temperature above β, in the gradient and the Hessian alike, so that a kink pushes back before it is
hit. A step that makes its own batch much worse is shortened, or not taken.
λ moves by a factor of its distance from the region where F is infinite, which keeps every iterate
out of that region with no projection.
"""

import numpy as np

from ...problem.checks import Array
from ..smoothing.estimate import Estimate
from ..smoothing.space import Rows, Space
from ..squared_cost.derivatives import Growth, gradient_of, hessian_of, rounded_growth, soften
from ..squared_cost.maxima import Maxima, find_maxima
from ..squared_cost.risk import LARGEST_REACH

CLEARANCE = 1e-4
"""λ stays this share above the least λ with a finite F, which costs at most that share of F."""
SHORTENINGS = 12


class Preconditioner:
    def __init__(self, space: Space, ceiling: float, seeds: int) -> None:
        self.space, self.ceiling = space, ceiling
        size = space.problem.d + 2
        self.hessian = np.zeros((seeds, size, size))

    def growth(self, vectors: Array, k: int) -> Growth:
        """G, with the corners of a norm other than p = 2 rounded less and less."""
        space, w = self.space, vectors[:, :-2]
        if space.euclidean:
            return rounded_growth(space, w, 0.0, 2.0)
        warmth = (k + 2) ** -1.3
        size = np.sqrt(space.growth(vectors) - space.target_growth)[:, None]
        first_size = np.sqrt(self.ceiling / (space.eps + space.remoteness.mean()))
        width = warmth / space.problem.d * (size + first_size * warmth**2)
        return rounded_growth(space, w, width, 2 + 1 / warmth)

    def step(
        self,
        vectors: Array,
        rows: Rows,
        found: Estimate,
        growth: Growth,
        k: int,
        alpha: float,
        beta: float,
    ) -> Array:
        space, lam, alpha, maxima = self.space, vectors[:, -1], min(alpha, 1.0), found.maxima
        assert maxima is not None
        design, offsets = space.design[rows], space.offsets[rows]
        size = self.ceiling + space.label_costs[-1] * lam[:, None]
        temperature = beta + size * max(min(1.0, 30 * (k + 1) ** -2.5), 1e-8)
        _, shares = soften(maxima.gain, temperature)
        warming = shares - soften(maxima.gain, beta)[1]
        gradient = found.gradient + gradient_of(space, design, maxima, warming, growth, lam)
        seen = hessian_of(
            space, design, maxima, shares, temperature, growth, lam, self._bend(maxima, growth, lam)
        )
        is_noisy = k > 0 and rows.shape[1] < space.problem.n
        self.hessian += (min(1.0, 3 * alpha) if is_noisy else 1.0) * (seen - self.hessian)

        # F can be linear in λ, so add the curvature that it has as a function of log(slack).
        slack, by_lam = lam - space.tail * growth.value, gradient[:, -1]
        away = np.zeros_like(vectors)
        away[:, :-2], away[:, -1] = -space.tail * growth.gradient, 1.0
        damping = (np.abs(by_lam) + 0.05 * space.eps) / slack
        hessian = self.hessian + damping[:, None, None] * away[:, None] * away[:, :, None]
        hessian[:, :-2, :-2] += space.tail * np.maximum(by_lam, 0)[:, None, None] * growth.hessian
        direction = -_solve(hessian, gradient)

        # F is never negative, so no step should promise to gain more than F.
        values = self._batch_values(maxima, lam, temperature)
        promise = -np.vecdot(direction, gradient) / values[1]
        stretch = np.vecdot(away, direction) / slack
        length = 1 / np.maximum(np.maximum(np.abs(promise), np.abs(stretch)), 1 / alpha)
        tolerated = values + values[0] * (k + 1) ** -1.5
        for _ in range(SHORTENINGS):
            moved = vectors + length[:, None] * direction
            grown = self.growth(moved, k + 1).value
            moved[:, -1] = lam = self._lam_with(slack * np.exp(length * stretch), grown)
            t = (design @ moved[:, :-1, None])[..., 0] - offsets
            replies = find_maxima(space, t, grown / lam, lam, polish=0)
            # The warm F jumps where a new maximum is born, so either F may vouch for a step.
            worse = ~(self._batch_values(replies, lam, temperature) <= tolerated).any(axis=0)
            if not worse.any():
                break
            length[worse] /= 4
        return np.where(worse[:, None], vectors, moved)

    def _lam_with(self, slack: Array, growth: Array) -> Array:
        lam_max, pole = self.ceiling / self.space.eps, self.space.tail * growth
        least = np.maximum(CLEARANCE * pole + growth / LARGEST_REACH, 1e-14 * lam_max)
        return pole + np.maximum(np.minimum(slack, lam_max), least)

    def _batch_values(self, maxima: Maxima, lam: Array, temperature: Array) -> Array:
        """F on the batch, as it is and at this temperature."""
        gains = [maxima.gain.max(axis=(0, 1)), soften(maxima.gain, temperature)[0]]
        return lam * self.space.eps + np.mean(gains, axis=-1)

    def _bend(self, maxima: Maxima, growth: Growth, lam: Array) -> Array:
        space = self.space
        rise = 1 - (growth.value / lam)[:, None] / 2 * maxima.curvature
        bend = np.abs(maxima.curvature) / np.maximum(rise, 1e-9 if space.tail else 0.1)
        if not space.loss.convex:  # at an inflection the curvature says nothing about a safe step
            bend = np.maximum(bend, np.abs(maxima.slope) / (1 + np.abs(maxima.place)))
        return bend


def _solve(hessians: Array, gradients: Array) -> Array:
    sizes = np.sqrt(np.abs(np.diagonal(hessians, axis1=1, axis2=2)))
    sizes = np.where(sizes > 1e-100, sizes, 1.0)
    balanced = hessians / (sizes[:, None] * sizes[:, :, None]) + 1e-14 * np.eye(sizes.shape[1])
    return np.linalg.solve(balanced, (gradients / sizes)[..., None])[..., 0] / sizes
