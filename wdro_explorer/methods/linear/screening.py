"""With many samples and a piecewise linear loss, only those near a kink need be seen singly.

Samples on one piece can be pooled into their mean. By Jensen's inequality that can only lower the
loss, and it changes nothing while they all stay on that piece. So take a rough model, pool whatever
lies far from a kink, solve, and pool afresh if any pooled sample has strayed from its piece.
"""

from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np

from ...problem.checks import Array, Indices
from .interior import InteriorPoint
from .program import Candidate, Dual, Program, Route
from .terms import piece_table

ROUNDS = 6

Method = TypeVar("Method", bound=Route)


def is_tall(program: Program) -> bool:
    """Whether a pilot fit repays its cost."""
    return program.design.n > max(5 * _usual_band(program), 4000)


def pilot(program: Program, method: Callable[[Program], Method]) -> Method:
    """A rough fit to a random few of the samples."""
    design, size = program.design, 2 * _usual_band(program)
    rows = np.sort(np.random.default_rng(0).choice(design.n, size, replace=False))
    columns, offset = design.columns.take(rows, axis=1), design.offset[rows]
    route = method(_with_samples(program, columns, offset, np.ones(size)))
    next((gap for gap in route.steps() if gap < _pilot_error(program)), None)
    return route


def suits_screening(program: Program) -> bool:
    return program.loss.curvature is None and program.design.n > max(4 * _usual_band(program), 1500)


class Screening:
    name = InteriorPoint.name

    def __init__(self, program: Program, rough: InteriorPoint) -> None:
        self.program, self.design, self.inner = program, program.design, rough
        self.slopes, self.offsets = piece_table(program)

    def steps(self) -> Iterator[float]:
        from_pilot = self.inner.program.radius == self.program.radius
        band = _usual_band(self.program) * (1.5 if from_pilot else 0.5)
        strays = np.empty(0, dtype=np.intp)
        for _ in range(ROUNDS):
            rough = self.inner
            self._pool(int(band), strays)
            new = yield from self._solve_pooled()
            if len(new) > band / 2:  # the band missed the answer, so this round's model is wild
                self.inner, band = rough, 2.5 * band
            else:
                strays = np.union1d(strays, new)
                band = max(0.6 * _usual_band(self.program), 4 * len(strays))
            if not new.size or band > self.design.n / 2:
                return

    def candidate(self) -> Candidate:
        """Each pooled sample takes the dual values of its pool."""
        x, (slopes, flips), gradient = self.inner.candidate()
        return Candidate(x, Dual(slopes[self.places], flips[self.places]), gradient)

    def _solve_pooled(self) -> Generator[float, None, Indices]:
        """Step until some samples are seen to have strayed, and return those."""
        next_check = _pilot_error(self.program) / 5  # a bad round need not be finished
        for count, gap in enumerate(self.inner.steps(), 1):
            if gap < next_check or count % 8 == 0:
                next_check = 1e-6
                if (strays := self._strays()).size:
                    return strays
            yield gap
        return np.empty(0, dtype=np.intp)

    def _pool(self, band: int, strays: Indices) -> None:
        """Start on a programme of the `band` samples nearest a kink, the strays, and the pools."""
        design, pieces = self.design, self._pieces()
        top = pieces.max(axis=0)
        self.on_top = pieces == top
        clearance = top - np.where(self.on_top, -np.inf, pieces).max(axis=0)
        clearance[self.on_top.sum(axis=0) > 1] = clearance[strays] = 0.0
        near = np.flatnonzero(clearance <= np.partition(clearance, band)[band])
        self.on_top[:, near] = False
        pools = self.on_top[self.on_top.any(axis=1)].astype(float)
        counts = pools.sum(axis=1)

        self.places = (np.arange(len(near), len(near) + len(pools)) @ pools).astype(np.intp)
        self.places[near] = np.arange(len(near))
        means = [design.columns @ pool / count for pool, count in zip(pools, counts, strict=True)]
        pooled = _with_samples(
            self.program,
            np.column_stack([design.columns.take(near, axis=1), *means]),
            np.append(design.offset[near], pools @ design.offset / counts),
            np.append(np.ones(len(near)), counts),
        )
        self.inner = InteriorPoint(pooled, neighbour=self.inner)

    def _pieces(self) -> Array:
        """Each piece's height at each sample, for the latest model."""
        unknowns = self.inner.point.unknowns
        t = self.design.arguments(unknowns[:-1])
        return self.slopes[:, :1] * t + (self.slopes[:, 1:] * unknowns[-1] + self.offsets)

    def _strays(self) -> Indices:
        pieces = self._pieces()
        return np.flatnonzero((self.on_top & (pieces < pieces.max(axis=0) - 1e-9)).any(axis=0))


def _usual_band(program: Program) -> int:
    """A fit to m samples misplaces about n√(d/m) of them all, so this m balances the two."""
    return int((program.design.n**2 * program.design.size) ** (1 / 3))


def _pilot_error(program: Program) -> float:
    """About how much a fit to m samples loses on them all: d/m. Closing more gap would be waste."""
    return program.design.size / (2 * _usual_band(program))


def _with_samples(program: Program, columns: Array, offset: Array, counts: Array) -> Program:
    design = replace(program.design, columns=columns, offset=offset, weights=counts / counts.sum())
    return replace(program, design=design)
