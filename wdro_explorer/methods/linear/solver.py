"""Solving a linear model: try each route in turn, until the referee certifies an answer."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np

from ...problem.errors import CertificationError, InputError
from ...problem.fit import Fit
from ...problem.problem import Problem
from ...problem.progress import Progress, ProgressCallback
from .constant import measure_scale
from .design import Design, independent, make_design, whitened
from .interior import InteriorPoint
from .newton import Newton, has_no_minimiser, suits_newton
from .program import Program, Route, make_program
from .referee import Referee
from .screening import Screening, is_tall, pilot, suits_screening
from .threads import threads_for

MAX_FEATURES = 10_000
NEIGHBOURLY = 3.0
"""An answer is a useful start for radii up to this many times its own."""
PATIENCE = 12
"""How many of a route's candidates may fall short before the next route takes over."""


class Solver:
    """Solves one problem at any radius, keeping its set-up and its last answer for the next."""

    def __init__(self, problem: Problem, choice: str = "auto") -> None:
        if problem.d > MAX_FEATURES:
            raise InputError("X", f"must have at most {MAX_FEATURES:,} columns, not {problem.d:,}")
        self.problem, self.choice = problem, choice
        self.scale = measure_scale(problem)
        self.last: Route | None = None
        self.last_radius = self.bound = 0.0

    def solve(self, eps: float, progress: ProgressCallback | None = None) -> Fit:
        problem = self.problem if eps == self.problem.eps else self.problem.replace(eps=eps)
        # Whatever goes wrong inside a route, the referee sees it, so NumPy need not warn.
        with threads_for(problem.n, problem.d), np.errstate(all="ignore"):
            return self._solve(problem, progress)

    def _solve(self, problem: Problem, progress: ProgressCallback | None) -> Fit:
        program = make_program(
            problem, self.robust_design if problem.eps else self._ordinary_design
        )
        referee = Referee(problem, program, self.scale)
        if program.radius >= self.last_radius:  # the best worst-case loss never falls as ε grows
            referee.bound = max(referee.bound, self.bound)
        if referee.is_satisfied and (self.choice == "auto" or program.design.size == 0):
            return referee.verdict("constant")
        report = _Reporter(progress, referee)
        for route in self._routes(program):
            with suppress(np.linalg.LinAlgError):
                _follow(route, referee, report)
            if referee.is_certified:
                self.last, self.last_radius, self.bound = route, program.radius, referee.bound
                return referee.verdict(route.name, has_no_minimiser(program, referee.x))
        raise CertificationError(
            f"no model could be certified: the best has a worst-case loss of "
            f"{referee.best.value:.9g} and a gap of {referee.gap:.3g} to its lower bound, where "
            f"{referee.tolerance:.3g} is allowed. Centring and rescaling the features may help"
        )

    @cached_property
    def robust_design(self) -> Design:
        return whitened(make_design(self.problem, self.scale.level, self.scale.unit), self.problem)

    @cached_property
    def _ordinary_design(self) -> Design:
        return independent(make_design(self.problem, self.scale.level, self.scale.unit))

    def _routes(self, program: Program) -> Iterator[Route]:
        """From the quickest to the surest."""
        if self.choice == "auto":
            last = self.last if 0 < program.radius < NEIGHBOURLY * self.last_radius else None
            if suits_newton(program):
                yield from _newton_routes(program, last)
            if program.radius or program.loss.curvature is None:
                yield from _interior_routes(
                    program, last.inner if isinstance(last, Screening) else last
                )
        from .reference import Reference  # cvxpy is slow to load

        yield Reference(program)


def _newton_routes(program: Program, last: Route | None) -> Iterator[Route]:
    if isinstance(last, Newton):
        yield last.continued(program)
    elif is_tall(program) and program.design.n > 50_000:  # with fewer, full steps are as quick
        with suppress(np.linalg.LinAlgError):
            yield Newton(program, pilot(program, Newton).x)
    yield Newton(program)


def _interior_routes(program: Program, last: Route | None) -> Iterator[Route]:
    rough = last if isinstance(last, InteriorPoint) else None
    if rough is None and is_tall(program):
        with suppress(np.linalg.LinAlgError):
            rough = pilot(program, InteriorPoint)
    if rough and suits_screening(program):
        yield Screening(program, rough)
    elif rough:
        yield InteriorPoint(program, neighbour=rough)
    yield InteriorPoint(program)
    yield InteriorPoint(program, bold=False)


class _Reporter:
    """Reports the share of the gap's digits that have been closed."""

    def __init__(self, progress: ProgressCallback | None, referee: Referee) -> None:
        self.progress, self.referee, self.done = progress, referee, 0

    def __call__(self, gap: float) -> None:
        if self.progress:
            digits = math.log(max(gap, 1e-300)) / math.log(min(self.referee.worth_judging(), 0.1))
            self.done = max(self.done, min(int(100 * digits), 100))
            self.progress(Progress(self.done, 100, gap * self.referee.value_per_objective()))


def _follow(route: Route, referee: Referee, report: _Reporter) -> None:
    """Let the route run, and judge its candidates once it believes that they are close."""
    judged, threshold = 0, referee.worth_judging()
    for gap in route.steps():
        if not math.isfinite(gap):
            return
        report(gap)
        if gap <= threshold:
            referee.judge(route.candidate())
            judged, threshold = judged + 1, referee.worth_judging()
            if referee.is_satisfied or judged == PATIENCE:
                return
