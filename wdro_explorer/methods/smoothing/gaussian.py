"""F^β for a Gaussian π₀, as a one-dimensional integral however many features there are.

π₀ times exp(−λ·cost/β) is again a Gaussian. With ν = β/(2·spread²), its centre is the sample pulled
towards π₀'s by the share ν/(λ + ν), and it makes t normal with variance βa/2, a = G/(λ + ν). The
loss depends on t alone, so every other direction integrates in closed form, and so do the labels.

What remains is E exp(ℓ(t)/β) over one standard normal x. Its mass sits at the adversary's local
maxima, so that is where quadrature puts its nodes and the guided sampler its draws.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...problem.checks import Array
from ...problem.losses import Loss
from ..squared_cost.derivatives import Growth, soften
from ..squared_cost.maxima import Maxima, curvature, find_maxima
from .estimate import Estimate
from .quadrature import PANEL_EDGES, panel_rule
from .space import Rows, Space

LOSS_FEATURES = np.array([-12.0, -6, -3, -1.5, 0, 1.5, 3, 6, 12])
"""Extra panel edges in t, for when the Gaussian is wider than the bends of the loss."""


class Tilted(NamedTuple):
    """The normal law of t, and its product with exp(ℓ/β), by label, vector and sample.

    `peaks` and `widths` describe that product in units of x, with a leading axis of branches.
    """

    mean: Array
    deviation: Array
    peaks: Array
    widths: Array
    maxima: Maxima


Rule = Callable[[Tilted], tuple[Array, Array]]
"""Nodes x and their log masses under dx, shaped (branches or 1, draws, label, vector, sample)."""


def quadrature(tilted: Tilted) -> tuple[Array, Array]:
    around_peaks = tilted.peaks + np.multiply.outer(PANEL_EDGES, tilted.widths)
    edges = around_peaks.reshape(-1, *tilted.mean.shape)
    bends = np.subtract.outer(LOSS_FEATURES, tilted.mean) / np.maximum(tilted.deviation, 1e-150)
    edges = np.concatenate([edges, np.clip(bends, edges.min(axis=0), edges.max(axis=0))])
    nodes, log_masses = panel_rule(edges)
    return nodes[None], log_masses[None]


def guided(generators: list[Generator], m: int, samples: int) -> Rule:
    """Importance sampling: m mirrored draws around each peak, weighted against their mixture."""
    noise = np.empty((m, 1, len(generators), samples))
    for index, generator in enumerate(generators):
        noise[::2, 0, index] = generator.standard_normal(((m + 1) // 2, samples))
    noise[1::2] = -noise[: m - 1 : 2]

    def rule(tilted: Tilted) -> tuple[Array, Array]:
        # Narrower than the tails, which are standard normal, a proposal would have wild weights.
        peaks, widths = tilted.peaks[:, None], np.maximum(tilted.widths, 1.0)[:, None]
        nodes = peaks + widths * noise
        each = -0.5 * ((nodes - peaks[:, None]) / widths[:, None]) ** 2 - np.log(widths[:, None])
        mixture = each[0] if len(each) == 1 else np.logaddexp.reduce(each, axis=0)
        return nodes, math.log(math.sqrt(2 * math.pi) / m) - mixture

    return rule


def over_gaussian(
    space: Space,
    vectors: Array,
    rows: Rows,
    beta: float,
    growth: Growth,
    rule: Rule,
    polish: int = 3,
) -> Estimate:
    """F^β and its gradient by `rule`. Needs λ + ν > tail × G."""
    loss, lam, count = space.loss, vectors[:, -1], rows.shape[1]
    stiffness = lam + beta / (2 * space.spread**2)
    pull, reach = beta / (2 * space.spread**2) / stiffness, growth.value / stiffness
    design, signs = space.design[rows], space.signs[rows]
    t = (design @ vectors[:, :-1, None])[..., 0] - space.offsets[rows]
    to_middle = middle_arguments(space, vectors, rows) - t
    tilted = tilt(space, t + pull[:, None] * to_middle, reach, lam, beta, polish)

    nodes, log_masses = rule(tilted)
    z = tilted.mean + tilted.deviation * nodes
    flips = space.label_costs[:, None, None]
    gains = loss.value(z) - lam[:, None] * flips + beta * (log_masses - nodes**2 / 2)
    soft, weights = soften(gains.reshape(1, -1, *t.shape), beta)
    weights = weights.reshape(gains.shape)
    remoteness = space.remoteness[rows].mean(axis=1)
    constant = space.dimension / 2 * np.log(pull) - math.log(math.sqrt(2 * math.pi) * len(flips))
    value = lam * (space.eps - pull * remoteness) + soft.mean(axis=1) + beta * constant

    slope = loss.slope(z)
    by_t = (weights * slope * space.label_signs[:, None, None]).sum(axis=(0, 1, 2)) / count
    # The heat equation turns the derivative in the variance into derivatives in t.
    by_reach = (weights * (slope**2 + beta * curvature(loss, z))).sum(axis=(0, 1, 2, 4)) / count / 4
    middle = np.append(space.middle[: space.problem.d], space.problem.fit_intercept)
    gradient = np.empty_like(vectors)
    gradient[:, :-1] = (1 - pull[:, None]) * (by_t[:, None] @ design)[:, 0]
    gradient[:, :-1] += np.outer(pull * np.vecdot(by_t, signs), middle)
    gradient[:, :-2] += (by_reach / stiffness)[:, None] * growth.gradient
    moving = by_reach * reach + pull * np.vecdot(by_t, to_middle) + beta * space.dimension / 2
    flipping = (weights * flips).sum(axis=(0, 1, 2, 4)) / count
    gradient[:, -1] = space.eps - moving / stiffness - pull**2 * remoteness - flipping

    by_draw = weights.sum(axis=(0, 2)).transpose(1, 2, 0)
    return Estimate(value, gradient, beta * np.log(by_draw + 1e-300), by_draw, tilted.maxima)


def middle_arguments(space: Space, vectors: Array, rows: Rows) -> Array:
    """The t that each sample would have at the centre of π₀."""
    score = space.directions(vectors) @ space.middle + vectors[:, -2]
    return space.signs[rows] * score[:, None] - space.fixed_offsets[rows]


def tilt(space: Space, t: Array, reach: Array, lam: Array, beta: float, polish: int = 3) -> Tilted:
    maxima, a = find_maxima(space, t, reach, lam, polish), reach[:, None]
    widths = np.maximum(1 - a / 2 * maxima.curvature, _flattest(space.loss)) ** -0.5
    peaks = maxima.slope * np.sqrt(a / (2 * beta))
    mean = space.label_signs[:, None, None] * t
    return Tilted(mean, np.sqrt(beta * a / 2), peaks, widths, maxima)


def _flattest(loss: Loss) -> float:
    """A flat peak is as wide as its curvature says only if the loss is quadratic far away too."""
    return 1e-12 if loss.tail else 1 / 9
