"""F and F^β when Z is a box and π₀ is uniform on it.

The cheapest way to change a score inside a box is to move along its gradient and let each
coordinate stop at its wall. So the inner supremum is still a search along one curve.
"""

import math

import numpy as np

from ...problem.checks import Array
from ...problem.errors import InputError
from .estimate import Estimate
from .pointwise import over_points
from .quadrature import PANEL_EDGES, panel_rule
from .space import Draws, Rows, Space

SCAN = np.sinh(np.linspace(-9, 9, 241)) / np.sinh(9)
ZOOM = np.linspace(-1, 1, 17)
ZOOMS = 8


def exact_on_box(space: Space, vector: Array, rows: Rows) -> Estimate:
    peaks = [box_maximisers(space, vector, rows, sign) for sign in space.label_signs]
    return over_points(space, vector[None], rows, _labelled(space, rows, peaks), 0.0)


def smoothed_on_box(space: Space, vector: Array, rows: Rows, beta: float) -> Estimate:
    """By a product of quadrature rules, one for each coordinate."""
    if space.dimension > 2:
        raise InputError(
            "prior",
            f"'box' has an exact F^β in up to 2 moving coordinates, not {space.dimension}; "
            "use 'gaussian', or sample it",
        )
    rules = [_product_rule(space, vector, rows, sign, beta) for sign in space.label_signs]
    nodes, log_masses = zip(*rules, strict=True)
    log_volume = np.log(space.upper - space.lower).sum() + math.log(len(rules))
    masses = np.concatenate(log_masses, axis=1) - log_volume
    return over_points(space, vector[None], rows, _labelled(space, rows, list(nodes)), beta, masses)


def box_maximisers(space: Space, vector: Array, rows: Rows, label_sign: float) -> Array:
    """Each sample's two best local maximisers with its label kept (+1) or flipped (−1)."""
    direction, origins = space.directions(vector[None])[0], space.points[rows[0]][:, None, None]
    sizes = np.abs(direction)
    longest = ((space.upper - space.lower) / np.maximum(sizes, 1e-3 * sizes.max() + 1e-150)).max()

    def walk(lengths: Array) -> Array:
        return np.clip(origins + lengths[..., None] * direction, space.lower, space.upper)

    def gain(lengths: Array) -> Array:
        points = walk(lengths)
        t = _arguments(space, vector, rows, label_sign, points.reshape(len(points), -1, len(sizes)))
        cost = ((points - origins) ** 2).sum(axis=-1)
        return space.loss.value(t).reshape(cost.shape) - vector[-1] * cost

    scan = np.concatenate([[-1e9], SCAN, [1e9]]) * longest
    gains = np.pad(gain(scan[None, None])[:, 0], ((0, 0), (1, 1)), constant_values=-np.inf)
    inner = gains[:, 1:-1]
    summits = np.where((inner > gains[:, :-2]) & (inner >= gains[:, 2:]), inner, -np.inf)
    ranked = np.argsort(-summits, axis=1)[:, :2]
    best = np.where(np.take_along_axis(summits, ranked, 1) > -np.inf, ranked, ranked[:, :1])
    lengths = scan[best]
    window = 0.08 * np.abs(lengths) + 1e-4 * longest
    for _ in range(ZOOMS):
        trials = lengths[..., None] + window[..., None] * ZOOM
        lengths = np.take_along_axis(trials, gain(trials).argmax(axis=-1)[..., None], -1)[..., 0]
        window = window / 8
    return walk(lengths[..., None])[:, :, 0]


def _arguments(space: Space, vector: Array, rows: Rows, label_sign: float, points: Array) -> Array:
    scores = points @ space.directions(vector[None])[0] + vector[-2]
    return label_sign * space.signs[rows.T] * scores - space.fixed_offsets[rows.T]


def _product_rule(
    space: Space, vector: Array, rows: Rows, label_sign: float, beta: float
) -> tuple[Array, Array]:
    peaks, lam = box_maximisers(space, vector, rows, label_sign), vector[-1]
    slope = space.loss.slope(_arguments(space, vector, rows, label_sign, peaks))
    push = (slope * label_sign * space.signs[rows.T])[..., None] * space.directions(vector[None])
    push -= 2 * lam * (peaks - space.points[rows.T])
    # Against a wall the peak is exponential, and narrower than a free Gaussian one.
    widths = beta / (np.abs(push) + math.sqrt(2 * lam * beta))
    around = (peaks + np.multiply.outer(PANEL_EDGES, widths)).transpose(0, 2, 1, 3)
    around = around.reshape(-1, len(peaks), space.dimension)
    evenly = np.linspace(space.lower, space.upper, 7)[:, None].repeat(len(peaks), axis=1)
    edges = np.clip(np.concatenate([around, evenly]), space.lower, space.upper)
    nodes, log_masses = panel_rule(edges)
    axes = np.arange(space.dimension)
    grid = np.indices((len(nodes),) * space.dimension).reshape(space.dimension, -1).T
    return nodes[grid, :, axes].transpose(2, 0, 1), log_masses[grid, :, axes].sum(axis=1).T


def _labelled(space: Space, rows: Rows, by_label: list[Array]) -> Draws:
    points = np.concatenate(by_label, axis=1)[None]
    if len(by_label) == 1:
        return Draws(points, None)
    return Draws(
        points, space.signs[rows][..., None] * space.label_signs.repeat(len(by_label[0][0]))
    )
