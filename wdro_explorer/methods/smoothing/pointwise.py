"""The soft maximum over given points of Z: draws from π₀, or the nodes of a quadrature rule."""

import math

import numpy as np

from ...problem.checks import Array
from ...problem.cost import p_norm
from .estimate import Estimate, soft_maximum
from .space import Draws, Rows, Space


def over_points(
    space: Space,
    vectors: Array,
    rows: Rows,
    draws: Draws,
    beta: float,
    log_masses: Array | None = None,
) -> Estimate:
    """F^{β,m} and its gradient. The points have equal masses unless `log_masses` is given."""
    lam, count = vectors[:, -1], rows.shape[1]
    signs = space.signs[rows][..., None] if draws.labels is None else draws.labels
    scores = (draws.points @ space.directions(vectors)[:, None, :, None])[..., 0]
    t = signs * (scores + vectors[:, -2, None, None]) - space.fixed_offsets[rows][..., None]
    costs = costs_to(space, rows, draws)
    gains = space.loss.value(t) - lam[:, None, None] * costs
    gains += beta * (-math.log(t.shape[-1]) if log_masses is None else log_masses)
    soft, weights = soft_maximum(gains, beta)

    pulls = weights * space.loss.slope(t) * signs
    gradient = np.empty_like(vectors)
    gradient[:, :-2] = (pulls[..., None, :] @ draws.points).sum(axis=(1, 2))[:, : space.problem.d]
    gradient[:, -2] = pulls.sum(axis=(1, 2)) * space.problem.fit_intercept
    gradient[:, -1] = count * space.eps - np.vecdot(weights, costs).sum(axis=1)
    return Estimate(lam * space.eps + soft.sum(axis=1) / count, gradient / count, gains, weights)


def costs_to(space: Space, rows: Rows, draws: Draws) -> Array:
    """The ground cost from each sample to each of its points."""
    moves, d = draws.points - space.points[rows][..., None, :], space.problem.d
    if space.euclidean:
        costs = np.square(moves, out=moves) @ np.ones(space.dimension)
    else:
        costs = p_norm(moves[..., :d], space.problem.p) ** 2 + (moves[..., d:] ** 2).sum(axis=-1)
    if draws.labels is not None:
        costs += space.problem.kappa * (draws.labels != space.signs[rows][..., None])
    return costs
