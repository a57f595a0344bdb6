"""With many samples, only those near a kink need be seen singly.

Samples on one piece can be pooled into their mean. By Jensen's inequality that can only lower the
loss, and it changes nothing while they all stay on that piece. So take a rough model, pool whatever
lies far from a kink, solve, and pool afresh if any pooled sample has strayed from its piece.

A smooth part of the loss is replaced by its parabola at the rough model, so that each round is also
one step of Newton's method.
"""

from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np

from ....problem.checks import Array, Indices
from ..algebra import gram
from ..pilot import is_tall, pilot_error, usual_band, with_samples
from ..program import Candidate, Dual, Parabola, Program
from .route import InteriorPoint, Start

ROUNDS = 12


def suits_screening(program: Program) -> bool:
    if program.loss.curvature:  # each round costs a Gram matrix of all the samples
        return program.has_flips and is_tall(program)
    return program.design.n > max(4 * usual_band(program), 1500)


class Expansion:
    """The smooth part of the loss to second order, around the arguments `t`."""

    def __init__(self, program: Program, t: Array) -> None:
        assert program.loss.curvature is not None
        self.loss, self.design = program.loss, program.design
        self.curvatures = program.loss.curvature(t)
        self.slopes_at_0 = program.loss.slope(t) - self.curvatures * t

    def parabola(self) -> Parabola:
        columns, weights = self.design.columns, self.design.weights
        linear = columns @ (weights * self.slopes(self.design.offset))
        return Parabola(gram(columns, weights * self.curvatures), linear)

    def slopes(self, t: Array) -> Array:
        return self.slopes_at_0 + self.curvatures * t

    def misfit(self, t: Array) -> float:
        """About how much the parabola's error in the slopes adds to the gap."""
        errors = self.loss.slope(t) - self.slopes(t)
        return float(self.design.weights @ (errors**2 / (self.curvatures + np.abs(errors) + 1e-99)))


class Screening:
    name = InteriorPoint.name

    def __init__(self, program: Program, start: Start) -> None:
        self.program, self.design = program, program.design
        self.start, self.inner = start, start.neighbour
        self.slopes, self.offsets = np.hsplit(np.array(program.pieces), [2])
        self.smooth: Expansion | None = None

    @property
    def x(self) -> Array:
        return self.inner.x

    def steps(self) -> Iterator[float]:
        from_pilot = self.inner.program.radius == self.program.radius
        band = usual_band(self.program) * (1.5 if from_pilot else 1.0)
        strays = np.empty(0, dtype=np.intp)
        for _ in range(ROUNDS):
            if not self._pool(int(band), strays):
                return
            new = yield from self._solve_pooled()
            if new is None:
                return
            if len(new) > band / 2:  # the band missed the answer, so this round's model is wild
                band *= 2.5
            else:
                self.start = Start(self.x, self.inner.point.unknowns[-1], self.inner)
                strays = np.union1d(strays, new)
                band = max(0.6 * usual_band(self.program), 4 * len(strays))
            if band > self.design.n / 2:
                return

    def candidate(self) -> Candidate:
        """Each pooled sample takes the dual values of its pool."""
        x, (slopes, flips), gradient = self.inner.candidate()
        slopes = slopes[self.places]
        if self.smooth:
            slopes += self.smooth.slopes(self.design.arguments(x))
        return Candidate(x, Dual(slopes, flips[self.places]), gradient)

    def _solve_pooled(self) -> Generator[float, None, Indices | None]:
        """Step until the pools or the parabola are seen to mislead, and return the strays."""
        next_check = pilot_error(self.program) / 5  # a bad round need not be finished
        for count, gap in enumerate(self.inner.steps(), 1):
            if gap > next_check and count % 8:
                yield gap
                continue
            next_check, t = max(min(gap / 300, 1e-6), 1e-7), self.design.arguments(self.x)
            shortfalls = self._shortfalls(t)
            hidden = float(self.design.weights @ shortfalls)
            hidden += self.smooth.misfit(t) if self.smooth else 0.0
            yield gap + hidden
            strays = np.flatnonzero(shortfalls > 1e-9)
            # Near w = 0 most samples stray, but by less and less. A few are best mended at once.
            if hidden > gap or 0 < len(strays) < self.inner.design.n / 2:
                return strays
        return None

    def _pool(self, band: int, strays: Indices) -> bool:
        """Start on a programme of the `band` samples nearest a kink, the strays, and the pools.

        False if so many are near that a copy of them would take more memory than no pooling.
        """
        design, t = self.design, self.design.arguments(self.start.x)
        pieces = self._pieces(t, self.start.lam)
        top = pieces.max(axis=0)
        self.on_top = pieces == top
        clearance = top - np.where(self.on_top, -np.inf, pieces).max(axis=0)
        clearance[self.on_top.sum(axis=0) > 1] = clearance[strays] = 0.0
        near = np.flatnonzero(clearance <= np.partition(clearance, band)[band])
        if len(near) > max(design.n / 5, 50_000):
            return False
        self.on_top[:, near] = False
        pools = self.on_top[self.on_top.any(axis=1)].astype(float)
        counts = pools.sum(axis=1)

        self.places = (np.arange(len(near), len(near) + len(pools)) @ pools).astype(np.intp)
        self.places[near] = np.arange(len(near))
        means = [design.columns @ pool / count for pool, count in zip(pools, counts, strict=True)]
        pooled = with_samples(
            self.program,
            np.column_stack([design.columns.take(near, axis=1), *means]),
            np.append(design.offset[near], pools @ design.offset / counts),
            np.append(np.ones(len(near)), counts),
        )
        del pieces, top, clearance, pools
        if self.program.loss.curvature:
            self.smooth = Expansion(self.program, t)
            pooled = replace(pooled, parabola=self.smooth.parabola())
        self.inner = InteriorPoint(pooled, start=self.start)
        return True

    def _pieces(self, t: Array, lam: float) -> Array:
        """Each piece's height at each sample."""
        return self.slopes[:, :1] * t + (self.slopes[:, 1:] * lam + self.offsets)

    def _shortfalls(self, t: Array) -> Array:
        """How far each pooled sample's piece now lies below its highest."""
        pieces = self._pieces(t, self.inner.point.unknowns[-1])
        pieces -= pieces.max(axis=0)
        return -(pieces * self.on_top).sum(axis=0)
