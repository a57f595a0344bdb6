"""How the escaping atom's mass and distance, and the optimality gap, depend on γ."""

from typing import NamedTuple

import numpy as np

from ..methods.worst_case.recovery import SMALLEST_GAMMA, candidate_distribution
from ..problem.checks import Array
from ..problem.distribution import Distribution
from ..problem.fit import Fit

DECADES = 6
EXPONENTS = np.array([0, -1, -3, -DECADES])
"""Few points serve, because on log axes the curves straighten out as γ falls."""


class Escape(NamedTuple):
    """Mass and distance are 0 where no atom escapes."""

    gamma: float
    mass: float
    distance: float
    gap: float


class EscapeCurve(NamedTuple):
    gamma: Array
    mass: Array
    distance: Array
    gap: Array


def measure_escape(fit: Fit, step: Distribution) -> Escape:
    """Read these off the atoms of Q_γ, in which the one that escapes comes last."""
    problem, gamma = fit.problem, step.gamma_used or 0.0
    features, targets, weight, source = step.atoms.take(slice(-1, None))
    moved_targets = None if problem.loss.classifies else targets  # a flip is no distance
    distance = float(problem.transport_costs(features, moved_targets, source)[0])
    gap = step.optimality_gap if step.optimality_gap > 1e-14 * fit.value else 0.0  # else rounding
    return Escape(gamma, float(weight[0]) if distance else 0.0, distance, gap)


def escape_curve(fit: Fit, anchor: int, largest_gamma: float) -> EscapeCurve:
    gammas = np.maximum(largest_gamma * 10.0**EXPONENTS, SMALLEST_GAMMA)
    steps = (candidate_distribution(fit, gamma, anchor=anchor) for gamma in gammas)
    return EscapeCurve(*np.array([measure_escape(fit, step) for step in steps]).T)
