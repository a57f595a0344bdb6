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
from .moves import can_flip, can_push, join, push, spend_on_flips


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
    problem = fit.problem
    budget = problem.eps - gamma if can_flip(problem) else problem.eps
    atoms, leftover = spend_on_flips(fit, budget, include_ties=False)
    if leftover == 0 or not can_push(fit):
        return atoms
    share = gamma / (leftover + problem.kappa - budget + 1) if can_flip(problem) else gamma
    atoms.weight[atoms.source_index == anchor] *= 1 - share
    source, mass = np.array([anchor]), share / problem.n
    sliver = Atoms(problem.X[source], problem.targets[source], np.array([mass]), source)
    return join(atoms, push(fit, sliver, leftover / mass))
