"""Solving a linear model: try each route in turn, until the referee certifies an answer."""

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np

from ...problem.errors import CertificationError, InputError
from ...problem.fit import Fit
from ...problem.problem import Problem
from ...problem.progress import ProgressCallback
from .certificate import budget_needed
from .constant import best_constant, constant_dual, measure_scale, promising_constant
from .design import Design, independent, make_design, whitened
from .newton import has_no_minimiser
from .program import BREAKDOWNS, Program, Route, Solved, make_program
from .referee import Referee, evaluate
from .reporter import Reporter
from .schedule import Schedule
from .threads import threads_for

MAX_FEATURES = 10_000
PATIENCE = 12
"""How many of a route's candidates may fail to narrow the gap before the next route takes over."""


class Solver:
    """Solves one problem at any radius, keeping its set-up and its last answer for the next."""

    def __init__(self, problem: Problem, choice: str = "auto") -> None:
        if problem.d > MAX_FEATURES:
            raise InputError("X", f"must have at most {MAX_FEATURES:,} columns, not {problem.d:,}")
        self.problem, self.choice = problem, choice
        self.scale = measure_scale(problem)
        self.schedule = Schedule()
        self.solved = Solved()
        self.constant: Fit | None = None

    def solve(self, eps: float, progress: ProgressCallback | None = None) -> Fit:
        problem = self.problem if eps == self.problem.eps else self.problem.replace(eps=eps)
        # Whatever goes wrong inside a route, the referee sees it, so NumPy need not warn.
        with threads_for(problem.n, problem.d), np.errstate(all="ignore"):
            return self._solve(problem, progress)

    def _solve(self, problem: Problem, progress: ProgressCallback | None) -> Fit:
        if self.constant is None or problem.kappa < math.inf:  # else it is the same at every ε
            self.constant = evaluate(problem, np.zeros(problem.d), best_constant(problem))
        design = self.robust_design if problem.eps else self.ordinary_design
        program = make_program(problem, design, self.solved, self.constant.value)
        referee = Referee(problem, program, self.scale, self.constant)
        if candidate := promising_constant(program, lambda: self.constant_budget):
            referee.raise_bound(candidate)
        if referee.is_satisfied and (self.choice == "auto" or design.size == 0):
            return referee.verdict("constant")
        report = Reporter(progress, referee)
        report.standing()
        for route in self._routes(program, report):
            with suppress(np.linalg.LinAlgError):
                _follow(route, referee, report)
            if referee.is_certified:
                self.schedule.remember(program, route)
                self.solved = referee.solved()
                return referee.verdict(route.name, has_no_minimiser(program, referee.x))
        raise CertificationError(
            f"no model could be certified: the best has a worst-case loss of "
            f"{referee.best.value:.9g} and a gap of {referee.gap:.3g} to its lower bound, where "
            f"{referee.tolerance:.3g} is allowed. Centring and rescaling the features may help"
        )

    @cached_property
    def constant_budget(self) -> float:
        """The radius that affords the constant model's own slopes."""
        program = make_program(self.problem, self.robust_design)
        return budget_needed(program, constant_dual(program))

    @cached_property
    def robust_design(self) -> Design:
        return whitened(make_design(self.problem, self.scale.level, self.scale.unit), self.problem)

    @cached_property
    def ordinary_design(self) -> Design:
        return independent(make_design(self.problem, self.scale.level, self.scale.unit))

    def _routes(self, program: Program, report: Reporter) -> Iterator[Route]:
        if self.choice == "auto":
            yield from self.schedule.routes(program)
        from .reference import Reference  # cvxpy is slow to load

        yield Reference(program, report.standing)


def _follow(route: Route, referee: Referee, report: Reporter) -> None:
    """Let the route run, and judge its candidates once it believes that they are close."""
    setbacks, threshold = 0, referee.worth_judging()
    for gap in _sound_steps(route):
        report(gap)
        if gap <= threshold:
            before = referee.gap
            referee.judge(route.candidate())
            setbacks, threshold = setbacks + (referee.gap > 0.9 * before), referee.worth_judging()
            if referee.is_satisfied or setbacks == PATIENCE:
                return


def _sound_steps(route: Route) -> Iterator[float]:
    with suppress(*BREAKDOWNS):
        yield from itertools.takewhile(math.isfinite, route.steps())
