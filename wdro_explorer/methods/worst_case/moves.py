"""The adversary's two moves against a Lipschitz loss: flip labels, then push mass uphill."""

import math
from typing import NamedTuple

import numpy as np

from ...problem.checks import Array, Indices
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


class Flips(NamedTuple):
    """The samples to flip, the share of each, the mean loss that gains, and the budget left."""

    samples: Indices
    shares: Array
    gain: float
    leftover: float


def choose_flips(fit: Fit, budget: float, include_ties: bool) -> Flips:
    """Flip labels while that gains more than pushing would.

    This is a knapsack: each flip costs κ/n, the largest gains go first, the last is fractional.
    """
    if not can_flip(fit.problem):
        return Flips(np.arange(0), np.empty(0), 0.0, budget)
    n, kappa = fit.problem.n, fit.problem.kappa
    gains = flip_gains(fit.problem.loss, fit.arguments)
    break_even = kappa * fit.steepness * (1 - TIE if include_ties else 1 + TIE)
    worthwhile = np.flatnonzero(gains > break_even)
    affordable = n * budget / kappa if kappa else math.inf
    if math.isclose(affordable, round(min(affordable, n)), rel_tol=1e-12):
        affordable = round(affordable)  # rounding must not leave a sliver of a flip, or of budget
    order = worthwhile[np.argsort(-gains[worthwhile], kind="stable")]
    order = order[: math.ceil(min(affordable, n))]
    shares = np.minimum(affordable - np.arange(len(order)), 1.0)
    leftover = budget - kappa * len(worthwhile) / n if affordable > len(worthwhile) else 0.0
    return Flips(order, shares, float(shares @ gains[order]) / n, leftover)


def flipped_atoms(problem: Problem, flips: Flips) -> Atoms:
    """What is left of each sample, then the flipped shares."""
    if not flips.samples.size:
        return empirical_atoms(problem)
    unflipped = np.ones(problem.n)
    unflipped[flips.samples] -= flips.shares
    kept = np.flatnonzero(unflipped)
    sources = np.append(kept, flips.samples)
    targets = np.append(problem.targets[kept], -problem.targets[flips.samples])
    weight = np.append(unflipped[kept], flips.shares) / problem.n
    return Atoms(problem.X.take(sources, axis=0), targets, weight, sources)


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
    return slide(atoms, steps, problem.cost.steepest_direction(fit.theta))


def slide(atoms: Atoms, steps: Array, direction: Array) -> Atoms:
    """Move each atom's features by its step along one direction."""
    features = np.einsum("i,j->ij", steps, direction)
    features += atoms.features
    return atoms._replace(features=features)


def join(first: Atoms, second: Atoms) -> Atoms:
    return Atoms._make(np.concatenate(parts) for parts in zip(first, second, strict=True))


def _moves_target(fit: Fit) -> bool:
    """In regression a unit of cost buys L of residual through x, or 1/κ through y."""
    problem = fit.problem
    return not problem.loss.classifies and fit.steepness < (1 - TIE / 10) / problem.kappa
