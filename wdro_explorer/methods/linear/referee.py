"""Judging what the routes propose: the best model so far, the best bound, and the gap between."""

import math
from dataclasses import replace

import numpy as np

from ...problem.checks import Array
from ...problem.fit import Fit
from ...problem.problem import Problem
from ...problem.risk import worst_case_risk
from .certificate import lower_bound, projected
from .constant import Scale, can_vanish
from .program import SMALLEST_GAP, Candidate, Program, Solved

TOLERANCE = 1e-6
"""The relative gap that is promised."""
AIM = 1e-7
"""The relative gap that is tried for, so that the ties in a worst case show clearly."""


def evaluate(problem: Problem, theta: Array, intercept: float) -> Fit:
    """The model's worst-case loss in closed form, from the user's own data."""
    scores = problem.X @ theta + intercept if theta.any() else np.full(problem.n, intercept)
    t = problem.loss.argument(scores, problem.targets)
    value, lam = worst_case_risk(problem, t, problem.cost.steepness(theta))
    return Fit(problem=problem, theta=theta, intercept=intercept, lam=lam, value=value)


class Referee:
    def __init__(self, problem: Problem, program: Program, scale: Scale, constant: Fit) -> None:
        self.problem, self.program = problem, program
        self.baseline, self.rounding = scale.baseline, scale.rounding
        self.constant = self.best = constant
        self.x: Array | None = None
        self.judged = 0
        # In regression the adversary can always spend everything on the targets.
        self.bound = 0.0 if problem.loss.classifies else problem.eps / problem.kappa
        self._accept(program.below.bound)  # the best worst-case loss never falls as ε grows

    @property
    def gap(self) -> float:
        return self.best.value - self.bound

    @property
    def is_certified(self) -> bool:
        """A bound above the value by more than rounding would be a fault, so it fails too."""
        return abs(self.gap) <= self.tolerance

    @property
    def tolerance(self) -> float:
        return max(TOLERANCE * max(self.best.value, self.baseline / 100), self.rounding)

    @property
    def is_satisfied(self) -> bool:
        return self.gap <= self._aim()

    def worth_judging(self) -> float:
        """The gap, in the programme's units, below which a route's candidate may be good enough."""
        return max(0.3 * self._aim() / self.value_per_objective(), 2 * SMALLEST_GAP)

    def value_per_objective(self) -> float:
        """The rate of exchange between the programme's objective and the worst-case loss."""
        power, value = self.program.power, max(self.best.value, self.baseline / 100, self.rounding)
        return power * self.program.design.unit * value ** (1 - 1 / power)

    def judge(self, candidate: Candidate) -> None:
        self.raise_bound(candidate)
        sparse = self._sparse(candidate)
        self._try_model(sparse)
        if not self.is_satisfied:
            self.raise_bound(projected(self.program, candidate))
        self.judged += 1
        if not self.is_certified and self.judged > 2 and sparse is not candidate.x:
            self._try_model(candidate.x)  # more steps have not helped, so the zeros may be wrong

    def raise_bound(self, candidate: Candidate) -> None:
        self._accept(lower_bound(self.program, candidate))

    def solved(self) -> Solved:
        unit, power = self.program.design.unit, self.program.power
        return Solved(self.program.radius, self.bound ** (1 / power) / unit, self.best.lam / unit)

    def verdict(self, solver: str, no_minimiser: bool = False) -> Fit:
        """The best model, or exactly θ = 0 if that is as good."""
        fit, slack = self.best, max(self._aim(), min(2 * self.gap, self.tolerance))
        if can_vanish(self.problem) and self.constant.value - self.bound <= slack:
            fit = self.constant
        bound = min(self.bound, fit.value)
        return replace(
            fit, problem=self.problem, lower_bound=bound, solver=solver, no_minimiser=no_minimiser
        )

    def _aim(self) -> float:
        """Moving targets can add a huge constant to the value, which must not blur the model."""
        value = self.best.value
        scale = max(min(value, self.baseline), self.baseline / 100, value * 1e-5)
        return max(AIM * scale, self.rounding)

    def _accept(self, objective: float) -> None:
        self.bound = max(self.bound, (self.program.design.unit * objective) ** self.program.power)

    def _try_model(self, x: Array) -> None:
        fit = evaluate(self.problem, *self.program.design.model(x))
        if fit.value <= self.best.value:
            self.best, self.x = fit, x

    def _sparse(self, candidate: Candidate) -> Array:
        """At q = 1, a coefficient is 0 if its slope leaves budget unused, or it is all but 0."""
        design, x = self.program.design, candidate.x
        if self.program.q != 1 or self.program.radius == 0 or design.mixing:
            return x
        if not (np.abs(x * design.spreads)[x != 0] <= 1e-4).any():
            return x
        slopes = np.abs(design.columns[: design.d] @ (design.weights * candidate.dual.slopes))
        unused = 1 - slopes / (slopes.max() or math.inf)
        effects = np.abs(x[: design.d]) * np.maximum(design.spreads[: design.d], slopes.max())
        x = x.copy()
        x[: design.d][effects <= np.maximum(1e-4 * unused, 1e-6 * effects.max())] = 0.0
        return x
