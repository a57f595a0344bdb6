"""The worst case of a fixed model: the λ at which the adversary's best replies cost exactly ε.

The cost of those replies falls as λ rises, with a jump wherever a sample switches to another
maximum. Mixing the replies from just below and just above that λ spends the budget exactly.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from ...problem.checks import Array, Indices
from ...problem.distribution import Atoms, Regime
from ...problem.fit import Fit
from ...problem.problem import Problem
from .frame import Frame
from .maxima import find_maxima

LARGEST_REACH = 1e12
"""Beyond this the table of maxima runs out of digits, so λ is not taken lower."""


class Reply(NamedTuple):
    """The adversary's best move at each sample for one λ."""

    lam: float
    value: float
    cost: float
    choice: Indices
    label_sign: Array
    stride: Array
    """The change in t, divided by G."""


def evaluate(problem: Problem, theta: Array, intercept: float) -> Fit:
    frame = Frame(problem)
    _, reply = balanced_replies(frame, frame.pack(theta, intercept, 0.0))
    return Fit(problem=problem, theta=theta, intercept=intercept, lam=reply.lam, value=reply.value)


def attained_worst_case(fit: Fit) -> tuple[Regime, Atoms]:
    """A squared cost makes distance dearer than any loss here, so no mass escapes."""
    problem, frame = fit.problem, Frame(fit.problem)
    rows, mass = np.arange(problem.n), np.full(problem.n, 1 / problem.n)
    if fit.value <= fit.empirical_loss * (1 + 1e-14):
        return Regime.NOTHING_MOVES, Atoms(problem.X, problem.targets, mass, rows)
    bold, meek = balanced_replies(frame, frame.pack(fit.theta, fit.intercept, 0.0))
    share = (problem.eps - meek.cost) / (bold.cost - meek.cost) if bold.cost > problem.eps else 0.0
    split = (bold.choice != meek.choice) & (share > 0)
    blend = np.where(split, meek.stride, meek.stride + share * (bold.stride - meek.stride))
    sources = np.concatenate([rows, rows[split]])
    strides = np.concatenate([blend, bold.stride[split]])
    label_signs = np.concatenate([meek.label_sign, bold.label_sign[split]])
    weight = np.concatenate([mass * (1 - share * split), mass[split] * share])

    direction = fit.steepness * problem.cost.steepest_direction(fit.theta)
    moves = np.outer(strides * label_signs * frame.signs[sources], direction)
    targets = problem.targets[sources] * label_signs - strides * frame.target_growth
    flips_only = problem.loss.classifies and not moves.any()
    atoms = Atoms(problem.X[sources] + moves, targets, weight, sources)
    return Regime.FLIPS_ONLY if flips_only else Regime.ATTAINED, atoms


def balanced_replies(frame: Frame, vector: Array) -> tuple[Reply, Reply]:
    """Replies at two nearly equal λ. The first overspends, if any does, and the second does not."""
    t, growth = frame.arguments(vector), float(frame.growth(vector))
    if frame.eps == 0:
        return (_free_reply(frame, t),) * 2
    pole = frame.loss.tail * growth
    unit = max(float(frame.loss.value(t).mean()), 1e-30) / frame.eps
    least = max(growth / LARGEST_REACH, 1e-12 * pole, 1e-18 * unit)
    closest: dict[bool, Reply] = {}

    def overspend(log_slack: float) -> float:
        reply = _reply(frame, t, growth, pole + math.exp(log_slack))
        closest[reply.cost > frame.eps] = reply
        return (reply.cost - frame.eps) / (reply.cost + frame.eps) or -1e-300

    high = math.log(max(unit, least))
    while overspend(high) > 0:
        high += 3
    low = high - 3
    while overspend(low) < 0 and low > math.log(least):
        low, high = low - 3, low
    if True in closest:
        brentq(overspend, low, high, xtol=1e-11, maxiter=300)
    return closest.get(True, closest[False]), closest[False]


def _reply(frame: Frame, t: Array, growth: float, lam: float) -> Reply:
    maxima = find_maxima(frame, t[None], np.array([growth / lam]), np.array([lam]))
    gains, rows = maxima.gain.reshape(-1, len(t)), np.arange(len(t))
    choice = gains.argmax(axis=0)
    label = choice % len(frame.label_signs)
    stride = maxima.slope.reshape(gains.shape)[choice, rows] / (2 * lam) * (growth > 0)
    cost = float(np.mean(growth * stride**2 + frame.label_costs[label]))
    value = lam * frame.eps + float(gains[choice, rows].mean())
    return Reply(lam, value, cost, choice, frame.label_signs[label], stride)


def _free_reply(frame: Frame, t: Array) -> Reply:
    """With no budget, all that can happen is flips at κ = 0."""
    losses = frame.loss.value(np.outer(frame.label_signs[frame.label_costs == 0], t))
    label, value = losses.argmax(axis=0), float(losses.max(axis=0).mean())
    return Reply(math.inf, value, 0.0, label, frame.label_signs[label], np.zeros_like(t))
