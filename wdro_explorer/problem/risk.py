"""The worst-case expected loss of a fixed model, in closed form.

By duality it is the minimum over λ of ελ + mean supᵢ(loss − λ·cost). The adversary can change a
score by L per unit distance, so only L and the margins or residuals t matter.
"""

import math
from typing import NamedTuple

import numpy as np

from .checks import Array
from .losses import LipschitzLoss, Loss, SquaredLoss
from .problem import Problem


class Risk(NamedTuple):
    value: float
    lam: float


def has_closed_form(problem: Problem) -> bool:
    return (
        isinstance(problem.loss, LipschitzLoss | SquaredLoss)
        and problem.power == problem.loss.natural_power
        and problem.support is None
    )


def worst_case_risk(problem: Problem, t: Array, steepness: float) -> Risk:
    """The risk of a model with margins or residuals `t` and L = `steepness`."""
    loss, eps, kappa = problem.loss, problem.eps, problem.kappa
    if isinstance(loss, SquaredLoss):
        return _squared_risk(math.sqrt(t @ t / len(t)), steepness**2 + 1 / kappa, eps)
    losses = loss.value(t)
    if not loss.classifies:
        lam = max(steepness, 1 / kappa)
    elif kappa == math.inf:
        lam = steepness
    else:
        gains = flip_gains(loss, t)
        lam = max(steepness, marginal_gain_per_cost(gains, eps, kappa))
        losses = losses + np.maximum(gains - kappa * lam, 0.0)
    return Risk(float(losses.mean()) + eps * lam, lam)


def flip_gains(loss: Loss, margins: Array) -> Array:
    """The loss that flipping each label would add."""
    return loss.value(-margins) - loss.value(margins)


def _squared_risk(rmse: float, growth: float, eps: float) -> Risk:
    """(R + √(ε·growth))², where growth = L² + 1/κ."""
    value = (rmse + math.sqrt(eps * growth)) ** 2
    if rmse * growth == 0:
        return Risk(value, growth)
    return Risk(value, growth + rmse * math.sqrt(growth / eps) if eps else math.inf)


def marginal_gain_per_cost(gains: Array, eps: float, kappa: float) -> float:
    """Gain per cost of the best flip that the budget cannot fully buy, or 0 if it buys all."""
    if eps >= kappa:
        return 0.0
    rank = max(len(gains) - 1 - int(len(gains) * eps / kappa), 0)
    return float(np.partition(gains, rank)[rank]) / kappa
