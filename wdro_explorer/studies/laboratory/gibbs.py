"""The smoothed adversary at one sample: the Gibbs measure, and the draws that stand in for it.

Everything is placed by its offset from the sample along the one direction that changes the score,
in units of ground distance. Across that direction the loss is constant.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...methods.smoothing import gaussian
from ...methods.smoothing.box import box_maximisers
from ...methods.smoothing.estimate import soft_maximum
from ...methods.smoothing.objective import MOST_DRAWS, Objective, read_beta, require_sampler
from ...methods.smoothing.pointwise import over_points
from ...methods.smoothing.quadrature import panel_rule
from ...methods.smoothing.space import Space
from ...methods.squared_cost.maxima import find_maxima
from ...problem.checks import Array, whole_number
from ...problem.errors import InputError
from ...problem.kinds import require_kind

AROUND_PEAK = np.linspace(-1, 1, 41) * (6 + 14 * np.linspace(-1, 1, 41) ** 4)
"""Where the density is drawn near a peak, in units of the peak's width."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Gibbs:
    """Curves have a row for the sample's own label and, if labels can flip, one for the other.

    Attributes:
        offsets: Where the curves are given. They crowd around each peak.
        gain: The loss less λ × cost, which the exact adversary maximises.
        density: The Gibbs measure. All rows together integrate to 1.
        prior_density: π₀, on the same terms.
        maximisers: The offsets of the global maximisers, with `maximisers_flipped` beside them.
        draw_weights: The draws' normalised weights, beside `draw_offsets` and `draws_flipped`.
    """

    offsets: Array
    gain: Array
    density: Array
    prior_density: Array
    maximisers: Array
    maximisers_flipped: Any
    draw_offsets: Array
    draws_flipped: Any
    draw_weights: Array

    @property
    def effective_draws(self) -> float:
        return float(1 / (self.draw_weights @ self.draw_weights))


class _Axis:
    """The line through one sample in the direction that raises its score."""

    def __init__(self, space: Space, vector: Array, sample: int) -> None:
        self.space, self.vector, self.lam = space, vector, float(vector[-1])
        self.rows, self.origin = np.array([[sample]]), space.points[sample]
        direction = space.directions(vector[None])[0]
        length = float(np.linalg.norm(direction))
        self.heading = direction / length if length else np.eye(space.dimension)[0]
        self.t = space.arguments(vector)[self.rows]
        self.rate = float(space.signs[sample]) * length
        self.middle = float(self.offset(space.middle))

    def offset(self, points: Array) -> Array:
        return (points - self.origin) @ self.heading

    def gain(self, offsets: Array) -> Array:
        """By label. `offsets` may have a row for each."""
        signs, costs = self.space.label_signs[:, None], self.space.label_costs[:, None]
        losses = self.space.loss.value(signs * (self.t + self.rate * offsets))
        return losses - self.lam * (offsets**2 + costs)

    def log_prior(self, offsets: Array) -> Array:
        space, labels = self.space, len(self.space.label_signs)
        if space.bounded:
            return np.full_like(offsets, -math.log(labels * (space.upper - space.lower)[0]))
        height = math.log(labels * space.spread * math.sqrt(2 * math.pi))
        return -0.5 * ((offsets - self.middle) / space.spread) ** 2 - height

    def extent(self) -> Array:
        if self.space.bounded:
            return np.sort(self.offset(np.array([self.space.lower, self.space.upper])))
        return self.middle + 4 * self.space.spread * np.array([-1.0, 1.0])

    def local_maximisers(self) -> Array:
        """By label."""
        space = self.space
        if space.bounded:
            found = [box_maximisers(space, self.vector, self.rows, s) for s in space.label_signs]
            return self.offset(np.concatenate(found))
        reach = np.array([self.rate**2 / self.lam])
        slopes = find_maxima(space, self.t, reach, self.vector[-1:]).slope[:, :, 0, 0].T
        return space.label_signs[:, None] * slopes * self.rate / (2 * self.lam)


def gibbs_measure(
    objective: Objective,
    point: Any,
    sample: int,
    beta: float,
    draws: int = 64,
    *,
    sampler: str = "prior",
    seed: int = 0,
) -> Gibbs:
    """The Gibbs measure of sample number `sample` at `point`, with m = `draws` weighted draws.

    The guided sampler makes m draws for each local maximiser and label.
    """
    require_kind("objective", objective, Objective)
    space, beta = objective.space, read_beta(beta)
    space.require_euclidean("the Gibbs measure")
    require_sampler(space, sampler)
    if space.bounded and space.dimension > 1:
        raise InputError("prior", "must be 'gaussian' for a Gibbs measure in several coordinates")
    axis = _Axis(space, space.read(point), whole_number("sample", sample, 0, space.problem.n - 1))
    if axis.lam <= space.tail * axis.rate**2:
        raise InputError("point", f"must have λ above {space.tail * axis.rate**2:.6g}, or F is ∞")
    m = whole_number("draws", draws, 1, MOST_DRAWS)
    generators = [np.random.default_rng(whole_number("seed", seed, 0))]
    drawn = _guided_draws if sampler == "guided" else _prior_draws
    draw_offsets, flipped, weights = drawn(axis, beta, m, generators)

    peaks = axis.local_maximisers()
    heights = axis.gain(peaks)
    labels, columns = np.nonzero(heights >= heights.max() - 1e-9 * (1 + abs(heights.max())))
    winners = np.unique(np.column_stack([peaks[labels, columns].round(12), labels]), axis=0)
    offsets = _offsets(axis, np.unique(peaks), beta)
    nodes, log_masses = panel_rule(offsets)
    in_value = axis.gain(nodes) + beta * (axis.log_prior(nodes) + log_masses)
    total, _ = soft_maximum(in_value.ravel(), beta)
    low, high = axis.extent()
    visible = offsets[
        (axis.gain(offsets).max(axis=0) - total) / beta + axis.log_prior(offsets) > -12
    ]
    offsets = offsets[
        (offsets >= visible.min(initial=low)) & (offsets <= visible.max(initial=high))
    ]
    gain, log_prior = axis.gain(offsets), axis.log_prior(offsets)
    return Gibbs(
        offsets=offsets,
        gain=gain,
        density=np.exp((gain - total) / beta + log_prior),
        prior_density=np.tile(np.exp(log_prior), (len(gain), 1)),
        maximisers=winners[:, 0],
        maximisers_flipped=winners[:, 1] > 0,
        draw_offsets=draw_offsets,
        draws_flipped=flipped,
        draw_weights=weights,
    )


def _offsets(axis: _Axis, peaks: Array, beta: float) -> Array:
    space, (low, high) = axis.space, axis.extent()
    width = math.sqrt(beta / (2 * (axis.lam - space.tail * axis.rate**2) + beta / space.spread**2))
    near = np.add.outer(peaks, width * AROUND_PEAK).ravel()
    if space.bounded:  # against a wall the peak's width is of order β
        near = np.clip(np.append(near, np.add.outer(peaks, beta * AROUND_PEAK)), low, high)
    return np.union1d(np.linspace(min(low, peaks[0]), max(high, peaks[-1]), 201), near)


def _prior_draws(axis: _Axis, beta: float, m: int, generators: Any) -> tuple[Array, Any, Array]:
    drawn = axis.space.draw(generators, m)
    weights = over_points(axis.space, axis.vector[None], axis.rows, drawn, beta).weights
    own = axis.space.signs[axis.rows]
    flipped = np.zeros(m, dtype=bool) if drawn.labels is None else (drawn.labels != own).ravel()
    return axis.offset(drawn.points[0, 0]), flipped, weights.ravel()


def _guided_draws(axis: _Axis, beta: float, m: int, generators: Any) -> tuple[Array, Any, Array]:
    space, stiffness = axis.space, axis.lam + beta / (2 * axis.space.spread**2)
    centre = (1 - axis.lam / stiffness) * axis.middle
    reach = np.array([axis.rate**2 / stiffness])
    tilted = gaussian.tilt(space, axis.t + axis.rate * centre, reach, axis.vector[-1:], beta)
    nodes, log_masses = (
        np.moveaxis(part, 2, 0).reshape(len(space.label_signs), -1)
        for part in gaussian.guided(generators, m, 1)(tilted)
    )
    unit = math.copysign(math.sqrt(beta / (2 * stiffness)), axis.rate)
    offsets = centre + unit * space.label_signs[:, None] * nodes
    gains = axis.gain(offsets) + beta * (axis.log_prior(offsets) + log_masses)
    flipped = (space.label_signs < 0).repeat(offsets.shape[1])
    return offsets.ravel(), flipped, soft_maximum(gains.ravel(), beta)[1]
