"""The family Q_γ: a sliver of one sample carries the whole unspent budget towards infinity.

Its mass is proportional to γ and its distance to 1/γ. The cost stays fixed, while the slope that
the loss has along the way tends to the steepest there is.
"""

import numpy as np

from ...problem.distribution import Atoms
from ...problem.fit import Fit
from ...problem.losses import LipschitzLoss
from ...problem.problem import Problem
from ...problem.risk import has_closed_form
from .moves import Flips, can_flip, can_push, choose_flips, flipped_atoms, join, push


def has_escaping_family(problem: object) -> bool:
    return (
        isinstance(problem, Problem)
        and has_closed_form(problem)
        and isinstance(problem.loss, LipschitzLoss)
        and problem.eps > 0
    )


def gamma_limit(problem: Problem) -> float:
    """The largest valid γ. Where labels can flip, γ is taken out of the budget."""
    return min(problem.eps, 1.0) if has_escaping_family(problem) and can_flip(problem) else 1.0


def default_anchor(fit: Fit) -> int:
    """The sample with the largest loss."""
    return int(np.argmax(fit.problem.loss.value(fit.arguments)))


def escaping_atoms(fit: Fit, gamma: float, anchor: int) -> Atoms:
    """The atoms of Q_γ. The one that escapes, if there is one, comes last."""
    flips, share = _plan(fit, gamma)
    atoms = flipped_atoms(fit.problem, flips)
    if not share:
        return atoms
    atoms.weight[atoms.source_index == anchor] *= 1 - share
    return join(atoms, _sliver(fit, anchor, share, flips.leftover))


def escaping_loss(fit: Fit, gamma: float, anchor: int) -> float:
    """The expected loss of Q_γ, from only the atoms that differ from the data."""
    flips, share = _plan(fit, gamma)
    if not share:
        return fit.empirical_loss + flips.gain
    flipped, t = flips.shares[flips.samples == anchor].sum(), fit.arguments[anchor]
    at_home = fit.problem.loss.value(np.array([t, -t])) @ (1 - flipped, flipped)
    far, target, mass, _ = _sliver(fit, anchor, share, flips.leftover)
    return fit.empirical_loss + flips.gain + float(mass @ (fit.losses(far, target) - at_home))


def _plan(fit: Fit, gamma: float) -> tuple[Flips, float]:
    """The flips, and the share of the anchor that escapes."""
    problem = fit.problem
    budget = problem.eps - gamma if can_flip(problem) else problem.eps
    flips = choose_flips(fit, budget, include_ties=False)
    if flips.leftover == 0 or not can_push(fit):
        return flips, 0.0
    if not can_flip(problem):
        return flips, gamma
    return flips, gamma / (flips.leftover + problem.kappa - budget + 1)


def _sliver(fit: Fit, anchor: int, share: float, budget: float) -> Atoms:
    problem, source, mass = fit.problem, np.array([anchor]), share / fit.problem.n
    sliver = Atoms(problem.X[source], problem.targets[source], np.array([mass]), source)
    return push(fit, sliver, budget / mass)
