"""The best model with θ = 0, which is the answer at every radius past the critical one."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...problem.losses import SquaredLoss
from ...problem.problem import Problem
from .algebra import rms
from .program import Candidate, Dual, Program, exact_loss


class Scale(NamedTuple):
    """What the best constant at ε = 0 says about a problem's size.

    Attributes:
        level: Its score.
        baseline: Its empirical loss, V₀.
        unit: The typical size of a margin or residual.
        rounding: How much of a loss the rounding of the targets leaves in doubt.
    """

    level: float
    baseline: float
    unit: float
    rounding: float


def measure_scale(problem: Problem) -> Scale:
    loss, targets, power = exact_loss(problem), problem.targets, problem.power
    level = float(loss.best_constant(targets)) if problem.fit_intercept else 0.0
    baseline = float(loss.value(loss.argument(np.full(problem.n, level), targets)).mean())
    spread, noise = baseline ** (1 / power), 1e-15 * abs(level) + 1e-150
    unit = 1.0 if loss.classifies or spread == 0 else spread
    return Scale(level, baseline, unit, power * noise * (spread + noise) ** (power - 1))


def can_vanish(problem: Problem) -> bool:
    """Whether θ = 0 at a large radius. If targets can move, a little steepness is always free."""
    return problem.loss.classifies or problem.kappa == np.inf


def best_constant(problem: Problem) -> float:
    """The adversary flips the commoner label, which evens out the classes as far as ε allows."""
    if not problem.fit_intercept:
        return 0.0
    targets = problem.targets
    if problem.loss.classifies:
        lead = targets.mean()
        evened = 2 * problem.eps / problem.kappa if problem.kappa else 1.0
        targets = np.sign(lead) * np.maximum(abs(lead) - evened, 0.0)
    return float(exact_loss(problem).best_constant(targets)) + 0.0


def constant_dual(program: Program) -> Dual:
    """The constant model's own slopes, taken just inside any kink. No label flips."""
    t, none = program.design.offset, np.zeros(program.design.n)
    if isinstance(program.loss, SquaredLoss):
        return Dual(t / (rms(t) or 1.0), none)
    return Dual(program.loss.slope(t * (1 - 1e-12)), none)


def promising_constant(program: Program, budget_needed: Callable[[], float]) -> Candidate | None:
    """x = 0 with a dual point that costs nothing to find, if that might prove it the best."""
    x, n = np.zeros(program.design.size), program.design.n
    if 2 * program.radius >= program.flip_price:  # flip half of every sample: labels say nothing
        return Candidate(x, Dual(np.zeros(n), np.full(n, 0.5)))
    # Balancing the classes, as the certificate will, at most halves the budget needed.
    if program.has_flips or (program.radius and 2.1 * program.radius < budget_needed()):
        return None
    return Candidate(x, constant_dual(program))
