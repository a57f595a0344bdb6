"""Solving a linear model: try each route in turn, until the referee certifies an answer."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np

from ...problem.checks import Array
from ...problem.errors import CertificationError, InputError
from ...problem.fit import Fit
from ...problem.problem import Problem
from ...problem.progress import Progress, ProgressCallback
from .constant import measure_scale
from .design import Design, independent, make_design, whitened
from .interior import InteriorPoint, Start
from .newton import Newton, has_no_minimiser, suits_newton
from .program import Program, Route, make_program
from .referee import Referee
from .screening import Screening, is_tall, pilot, suits_screening
from .threads import threads_for

MAX_FEATURES = 10_000
NEIGHBOURLY = 3.0
"""An answer is a useful start for radii up to this many times its own."""
PATIENCE = 12
"""How many of a route's candidates may fail to narrow the gap before the next route takes over."""


class Solver:
    """Solves one problem at any radius, keeping its set-up and its last answer for the next."""

    def __init__(self, problem: Problem, choice: str = "auto") -> None:
        if problem.d > MAX_FEATURES:
            raise InputError("X", f"must have at most {MAX_FEATURES:,} columns, not {problem.d:,}")
        self.problem, self.choice = problem, choice
        self.scale = measure_scale(problem)
        self.last: Route | None = None
        self.last_radius = self.bound = 0.0
        self.before: tuple[float, Array] | None = None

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
                is_near = self._is_near(program)
                self.before = (self.last_radius, self.last.x) if self.last and is_near else None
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

    def _is_near(self, program: Program) -> bool:
        return 0 < program.radius < NEIGHBOURLY * self.last_radius

    def _extrapolated(self, x: Array, program: Program) -> Array:
        """The model at this radius, on the line through the last two answers."""
        if self.before is None or self.before[0] >= self.last_radius:
            return x
        radius, earlier = self.before
        ahead = (program.radius - self.last_radius) / (self.last_radius - radius)
        guess = x + min(ahead, 2.0) * (x - earlier)
        d = program.design.d
        if guess[:d] @ x[:d] <= 0:  # the line has passed through w = 0, where the path ends
            return x
        if program.q == 1:
            guess[guess * x <= 0] = 0.0  # a coefficient that reaches 0 usually stays there
        return guess

    def _routes(self, program: Program) -> Iterator[Route]:
        """From the quickest to the surest."""
        if self.choice == "auto":
            last = self.last if self._is_near(program) else None
            guess = self._extrapolated(last.x, program) if last else None
            if suits_newton(program):
                yield from _newton_routes(program, guess)
            if program.radius or program.loss.curvature is None:
                yield from _interior_routes(program, guess, last)
        from .reference import Reference  # cvxpy is slow to load

        yield Reference(program)


def _newton_routes(program: Program, guess: Array | None) -> Iterator[Route]:
    if guess is not None and guess.any():
        yield Newton(program, guess)
    elif is_tall(program) and program.design.n > 50_000:  # with fewer, full steps are as quick
        with suppress(np.linalg.LinAlgError):
            yield Newton(program, pilot(program, Newton).x)
    yield Newton(program)


def _interior_routes(program: Program, guess: Array | None, last: Route | None) -> Iterator[Route]:
    neighbour = last.inner if isinstance(last, Screening) else last
    if guess is not None and isinstance(neighbour, InteriorPoint):
        yield _resumed(program, guess, neighbour)
    if is_tall(program):
        with suppress(np.linalg.LinAlgError):
            rough = pilot(program, InteriorPoint)
            yield _resumed(program, rough.x, rough)
    yield InteriorPoint(program)
    yield InteriorPoint(program, bold=False)


def _resumed(program: Program, guess: Array, neighbour: InteriorPoint) -> Route:
    start = Start(guess, program.best_lam(guess) if program.radius else 1.0, neighbour)
    if suits_screening(program):
        return Screening(program, start)
    return InteriorPoint(program, start=start)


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
    setbacks, threshold = 0, referee.worth_judging()
    for gap in route.steps():
        if not math.isfinite(gap):
            return
        report(gap)
        if gap <= threshold:
            before = referee.gap
            referee.judge(route.candidate())
            setbacks, threshold = setbacks + (referee.gap > 0.9 * before), referee.worth_judging()
            if referee.is_satisfied or setbacks == PATIENCE:
                return
