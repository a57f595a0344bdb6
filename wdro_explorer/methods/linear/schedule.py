"""Which routes to try, from the quickest to the surest, and where each one starts."""

import math
from collections.abc import Iterator
from contextlib import suppress

from ...problem.checks import Array
from .algebra import rms
from .interior import AtLargerRadius, InteriorPoint, Screening, Start, suits_screening
from .newton import Newton
from .pilot import is_tall, pilot, pilot_error
from .program import BREAKDOWNS, Program, Route

NEIGHBOURLY = 3.0
"""What was learnt at one radius is of use at radii up to this many times as large."""


class Schedule:
    """Remembers the last two answers, so that a path of rising radii can start from them."""

    def __init__(self) -> None:
        self.last: Route | None = None
        self.radius = self.newton_failed_at = 0.0
        self.before: tuple[float, Array] | None = None

    def routes(self, program: Program) -> Iterator[Route]:
        last = self.last if self._is_near(program) else None
        guess = self._extrapolated(last.x, program) if last else None
        if suits_newton(program) and program.radius >= NEIGHBOURLY * self.newton_failed_at:
            with suppress(*BREAKDOWNS):
                for route in _newton_route(program, guess, last):
                    yield route
                    del route  # with a million samples, every vector counts
                    self.newton_failed_at = program.radius  # or no other would be asked for
        if program.radius or program.loss.curvature is None:
            yield from _interior_routes(program, guess, last)

    def remember(self, program: Program, route: Route) -> None:
        self.before = (self.radius, self.last.x) if self.last and self._is_near(program) else None
        self.last, self.radius = route, program.radius

    def _is_near(self, program: Program) -> bool:
        return 0 < program.radius < NEIGHBOURLY * self.radius

    def _extrapolated(self, x: Array, program: Program) -> Array:
        """The model at this radius, on the line through the last two answers."""
        if self.before is None or self.before[0] >= self.radius:
            return x
        radius, earlier = self.before
        ahead = (program.radius - self.radius) / (self.radius - radius)
        guess = x + min(ahead, 2.0) * (x - earlier)
        d = program.design.d
        if guess[:d] @ x[:d] <= 0:  # the line has passed through w = 0, where the path ends
            return x
        if program.q == 1:
            guess[guess * x <= 0] = 0.0  # a coefficient that reaches 0 usually stays there
        return guess


def suits_newton(program: Program) -> bool:
    """It settles corners one at a time, which for many features costs more than it saves."""
    design, q = program.design, program.q
    if program.radius and (design.d >= design.n or 1 < q < 1.03 or 50 < q < math.inf):
        return False
    has_corners = program.has_kinks or (program.radius > 0 and q == math.inf)
    return not has_corners or design.size <= 40 or _has_rows_to_spare(program)


def _newton_route(program: Program, guess: Array | None, last: Route | None) -> Iterator[Route]:
    design = program.design
    if not isinstance(last, Newton) and _flips_level_the_classes(program):
        return
    if last and guess is not None:  # the further the guess has come, the rougher it is
        reach = 1.4 * rms((guess - last.x) @ design.columns) if program.has_kinks else 0.0
        yield Newton(program, guess, reach, last)
    elif is_tall(program) and design.n > 1000 * design.size:  # with fewer, full steps are as quick
        yield Newton(program, pilot(program, Newton).x, reach=2 * math.sqrt(pilot_error(program)))
    elif not program.has_kinks or design.size <= 16 or _has_rows_to_spare(program):
        yield Newton(program)


def _has_rows_to_spare(program: Program) -> bool:
    """Then a pass over the samples costs more than the pivots that save it."""
    return 3 * program.design.size**2 <= program.design.n


def _flips_level_the_classes(program: Program) -> bool:
    """Then w is near 0, and a whole class sits on one kink: too many for Newton's method."""
    design = program.design
    if not program.has_flips:
        return False
    lead = abs(design.columns[-1].mean()) if design.size > design.d else 0.0
    return 4 * program.radius > program.flip_price * (1 - lead)


def _interior_routes(program: Program, guess: Array | None, last: Route | None) -> Iterator[Route]:
    neighbour = last.inner if isinstance(last, Screening) else last
    if guess is not None and isinstance(neighbour, InteriorPoint):
        yield _resumed(program, guess, neighbour)
    if is_tall(program):
        with suppress(*BREAKDOWNS):
            rough = pilot(program, InteriorPoint)
            yield _resumed(program, rough.x, rough)
    yield InteriorPoint(program)
    yield InteriorPoint(program, damping=1e-13)  # more would hold back nearly dependent columns
    yield InteriorPoint(program, damping=1e-6)  # where many models tie, x drifts without it
    if program.radius:
        yield AtLargerRadius(program)


def _resumed(program: Program, guess: Array, neighbour: InteriorPoint) -> Route:
    lam = program.best_lam(guess, program.design.arguments(guess)) if program.radius else 1.0
    start = Start(guess, lam, neighbour)
    if suits_screening(program):
        return Screening(program, start)
    return InteriorPoint(program, start=start)
