"""The constraint ‖slope‖_* ≤ λ for many slopes at once. Its duals are the adversary's moves."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import cvxpy as cp
import numpy as np
from cvxpy.utilities.power_tools import gm_constrs

from ...problem.checks import Array
from ...problem.cost import GroundCost
from ...problem.metric import Metric


def has_short_tower(q: float) -> bool:
    """Whether a few second-order cones, which are surer than power cones, give this norm."""
    return _exponent(q).denominator <= 16


def limit_steepness(
    cost: GroundCost, slopes: Any, lam: Any, towers: bool
) -> tuple[list[Any], Callable[[], Array]]:
    """Constraints on the rows of `slopes`, and a reader of the moves once they are solved."""
    inverse_root = cost.metric.inverse_root
    if cost.metric.is_diagonal:
        z = cp.multiply(slopes, np.tile(inverse_root, (slopes.shape[0], 1)))
    else:
        z = slopes @ inverse_root
    constraints, duals = _limit_norms(z, cost.q, lam, towers)
    transposed = Metric(cost.metric.root.T, inverse_root.T)
    return constraints, lambda: transposed.over_root(duals().reshape(z.shape))


def _limit_norms(z: Any, q: float, lam: Any, towers: bool) -> tuple[list[Any], Callable[[], Array]]:
    count, d = z.shape
    if d == 1 or _exponent(q) == 0:
        return _limit_sizes(z, lam, [])
    if q == 2:
        cone = cp.SOC(lam * np.ones(count), z, axis=1)
        return [cone], lambda: -cone.dual_value[1]
    # Each entry takes a share of λ: |z|^q ≤ share·λ^(q − 1).
    shares = cp.Variable(count * d)
    total = cp.sum(cp.reshape(shares, z.shape, order="C"), axis=1) <= lam
    entries, lams, exponent = cp.vec(z, order="C"), lam * np.ones(count * d), _exponent(q)
    if exponent == 1:
        return _limit_sizes(entries, shares, [total])
    if towers:
        sizes = cp.Variable(count * d)
        tower = gm_constrs(sizes, [shares, lams], (exponent, 1 - exponent))
        return _limit_sizes(entries, sizes, [total, *tower])
    cone = cp.PowCone3D(shares, lams, entries, 1 / q)
    return [total, cone], lambda: -cone.dual_value[2]


def _limit_sizes(z: Any, sizes: Any, others: list[Any]) -> tuple[list[Any], Callable[[], Array]]:
    above, below = z <= sizes, -z <= sizes
    return [above, below, *others], lambda: above.dual_value - below.dual_value


def _exponent(q: float) -> Fraction:
    """1/q as a simple fraction, too close for the difference to show in a certificate."""
    exact = Fraction(0 if q == math.inf else 1 / q)
    nearby = (exact.limit_denominator(2**bits) for bits in range(1, 30))
    return next(fraction for fraction in nearby if abs(fraction - exact) < 1e-8)
