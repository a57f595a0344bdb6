"""The gradient and Hessian of F, with the choice between local maxima softened.

A sample's term depends on (w, b, λ) only through three numbers: t, the reach a = G/λ, and λ as the
price of a flip. Each local maximum has simple derivatives in those, and the chain rule does the
rest.
"""

from typing import NamedTuple

import numpy as np

from ...problem.checks import Array
from ...problem.cost import p_norm
from .frame import Frame
from .maxima import Maxima


class Growth(NamedTuple):
    """G with its gradient and Hessian in w, for each vector."""

    value: Array
    gradient: Array
    hessian: Array


def rounded_growth(frame: Frame, w: Array, width: Array | float, largest_q: float) -> Growth:
    """G with the norm's corners rounded: |wⱼ| becomes √(wⱼ² + width²), and q is capped."""
    q, identity = min(frame.problem.cost.q, largest_q), np.eye(w.shape[1])
    if frame.problem.p == 2 or w.shape[1] == 1:
        return Growth((w * w).sum(axis=1) + frame.target_growth, 2 * w, 2 * identity[None])
    sizes = np.hypot(w, width)
    norm = p_norm(sizes, q)[:, None]
    pull, cosine = (sizes / norm) ** (q - 1), w / sizes
    steepest = pull * cosine
    bend = norm * pull / sizes * ((q - 1) * cosine**2 + (width / sizes) ** 2)
    hessian = bend[:, None] * identity + (2 - q) * steepest[:, None] * steepest[:, :, None]
    # A large q leaves all but the largest entries with no curvature, and so with wild steps.
    ridge = (q > 2) / (largest_q * w.shape[1])
    value = norm[:, 0] ** 2 + ridge * np.vecdot(w, w) + frame.target_growth
    return Growth(value, 2 * (norm * steepest + ridge * w), 2 * (hessian + ridge * identity))


def soften(gain: Array, temperature: Array | float) -> tuple[Array, Array]:
    """The soft maximum over branches and labels, and each one's share in it."""
    best = gain.max(axis=(0, 1))
    shares = np.exp((gain - best) / temperature)
    total = shares.sum(axis=(0, 1))
    return best + temperature * np.log(total), shares / total


def gradient_of(
    frame: Frame, design: Array, maxima: Maxima, shares: Array, growth: Growth, lam: Array
) -> Array:
    """The gradient of the mean gain under these shares. F's has ε more in λ."""
    by_t, by_reach, by_lam = (_partials(frame, maxima) * shares).sum(axis=(1, 2))
    gradient = by_reach.mean(axis=1)[:, None] * _reach_gradient(growth, lam)
    gradient[:, :-1] += (by_t[:, None] @ design)[:, 0] / by_t.shape[1]
    gradient[:, -1] += by_lam.mean(axis=1)
    return gradient


def hessian_of(
    frame: Frame,
    design: Array,
    maxima: Maxima,
    shares: Array,
    temperature: Array | float,
    growth: Growth,
    lam: Array,
    bend: Array,
) -> Array:
    """`bend` is each maximum's second derivative in t, which is ℓ″/(1 − a ℓ″/2)."""
    partials, count = _partials(frame, maxima), design.shape[-2]
    signs = frame.label_signs[:, None, None]
    bent, half = shares * bend, maxima.slope / 2
    inner = np.zeros((3, 3, *shares.shape[2:]))
    if shares.shape[:2] != (1, 1):
        spread = partials - (partials * shares).sum(axis=(1, 2), keepdims=True)
        inner += np.einsum("ujlsn,vjlsn->uvsn", spread * (shares / temperature), spread)
    inner[0, 0] += bent.sum(axis=(0, 1))
    inner[0, 1] += (bent * half * signs).sum(axis=(0, 1))
    inner[1, 1] += (bent * half**2).sum(axis=(0, 1))
    inner /= count

    by_reach = _reach_gradient(growth, lam)
    chain = np.zeros((len(lam), 2, by_reach.shape[1]))
    chain[:, 0], chain[:, 1, -1] = by_reach, 1.0
    hessian = chain.mT @ inner[1:, 1:].sum(axis=-1).transpose(2, 0, 1) @ chain
    cross = (inner[0, 1:].transpose(1, 0, 2) @ design).mT @ chain
    hessian[:, :-1] += cross
    hessian[:, :, :-1] += cross.mT
    hessian[:, :-1, :-1] += (design.mT * inner[0, 0][:, None]) @ design
    weight = (partials[1] * shares).sum(axis=(0, 1, 3)) / count / lam
    hessian[:, :-2, :-2] += weight[:, None, None] * growth.hessian
    hessian[:, -1] -= weight[:, None] * by_reach
    hessian[:, :, -1] -= weight[:, None] * by_reach
    return hessian


def _partials(frame: Frame, maxima: Maxima) -> Array:
    """Each maximum's derivatives in t, a and λ."""
    partials = np.empty((3, *maxima.slope.shape))
    partials[0] = frame.label_signs[:, None, None] * maxima.slope
    partials[1] = maxima.slope**2 / 4
    partials[2] = -frame.label_costs[:, None, None]
    return partials


def _reach_gradient(growth: Growth, lam: Array) -> Array:
    gradient = np.zeros((len(lam), growth.gradient.shape[1] + 2))
    gradient[:, :-2], gradient[:, -1] = growth.gradient, -growth.value / lam
    return gradient / lam[:, None]
