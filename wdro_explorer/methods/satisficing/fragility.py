"""The fragility of a fixed model, in closed form.

It is the least λ at which mean supᵢ(loss − λ·cost) is no more than the target.
"""

import math

import numpy as np

from ...problem.fit import Fit
from ...problem.losses import SquaredLoss
from ...problem.problem import Problem
from ...problem.risk import flip_gains


def fragility_of(fit: Fit, target: float) -> float:
    """The least k with worst-case loss ≤ target + kε at every ε. Infinite if there is none."""
    problem, room = fit.problem, target - fit.empirical_loss
    if room < 0:
        return math.inf
    if isinstance(problem.loss, SquaredLoss):
        growth = fit.steepness**2 + 1 / problem.kappa
        if growth * fit.empirical_loss == 0:
            return growth
        return growth * target / room if room else math.inf
    if not problem.loss.classifies:
        return max(fit.steepness, 1 / problem.kappa)
    return max(fit.steepness, _fragility_to_flips(fit, room))


def least_fragility(problem: Problem) -> float:
    """What even a constant model has, because the adversary can move a regression's targets."""
    return 0.0 if problem.loss.classifies else 1 / problem.kappa


def _fragility_to_flips(fit: Fit, room: float) -> float:
    """The least k at which the flips that gain more than κk add no more than `room`."""
    kappa, n = fit.problem.kappa, fit.problem.n
    if kappa == math.inf:
        return 0.0
    gains = np.sort(flip_gains(fit.problem.loss, fit.arguments))[::-1]
    price = float(np.max((gains.cumsum() - n * room) / np.arange(1, n + 1)))
    if price <= 0:
        return 0.0
    return price / kappa if kappa else math.inf
