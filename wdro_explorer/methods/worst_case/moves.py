"""The adversary's two moves against a Lipschitz loss: flip labels, then push mass uphill."""

import math

import numpy as np

from ...problem.checks import Array
from ...problem.distribution import Atoms
from ...problem.fit import Fit
from ...problem.problem import Problem
from ...problem.risk import flip_gains

TIE = 1e-5
"""Optima sit exactly on ties, which a solver reproduces only to about this relative accuracy."""


def empirical_atoms(problem: Problem) -> Atoms:
    return Atoms(
        problem.X, problem.targets, np.full(problem.n, 1 / problem.n), np.arange(problem.n)
    )


def can_flip(problem: Problem) -> bool:
    return problem.loss.classifies and problem.kappa < math.inf


def spend_on_flips(fit: Fit, budget: float, include_ties: bool) -> tuple[Atoms, float]:
    """Flip labels while that gains more than pushing would. Returns atoms and the budget left.

    This is a knapsack: each flip costs κ/n, the largest gains go first, the last is fractional.
    """
    data = empirical_atoms(fit.problem)
    if not can_flip(fit.problem):
        return data, budget
    n, kappa = fit.problem.n, fit.problem.kappa
    gains = flip_gains(fit.problem.loss, fit.arguments)
    break_even = kappa * fit.steepness * (1 - TIE if include_ties else 1 + TIE)
    worthwhile = np.flatnonzero(gains > break_even)
    order = worthwhile[np.argsort(-gains[worthwhile], kind="stable")]
    affordable = n * budget / kappa if kappa else math.inf
    if abs(affordable - round(min(affordable, n))) < 1e-12 * n:
        affordable = round(affordable)  # rounding must not leave a sliver of a flip, or of budget
    shares = np.clip(affordable - np.arange(len(order)), 0.0, 1.0)
    order, shares = order[shares > 0], shares[shares > 0]
    data.weight[order] *= 1 - shares
    flipped = Atoms(data.features[order], -data.targets[order], shares / n, order)
    leftover = budget - kappa * len(worthwhile) / n if affordable > len(worthwhile) else 0.0
    return join(data, flipped), leftover


def can_push(fit: Fit) -> bool:
    """Whether moving a point can change its loss at all."""
    return fit.steepness > 0 or _moves_target(fit)


def push(fit: Fit, atoms: Atoms, distances: Array | float) -> Atoms:
    """Move each atom by its distance, in the direction that raises its loss fastest far away."""
    problem = fit.problem
    if problem.loss.classifies:
        steps = -atoms.targets * distances
    else:
        steps = np.where(fit.arguments[atoms.source_index] < 0, -1.0, 1.0) * distances
    if _moves_target(fit):
        return atoms._replace(targets=atoms.targets - steps / problem.kappa)
    direction = problem.cost.steepest_direction(fit.theta)
    return atoms._replace(features=atoms.features + np.outer(steps, direction))


def join(first: Atoms, second: Atoms) -> Atoms:
    return Atoms._make(np.concatenate(parts) for parts in zip(first, second, strict=True))


def _moves_target(fit: Fit) -> bool:
    """In regression a unit of cost buys L of residual through x, or 1/κ through y."""
    problem = fit.problem
    return not problem.loss.classifies and fit.steepness < (1 - TIE / 10) / problem.kappa
