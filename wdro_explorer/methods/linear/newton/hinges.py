"""At a given λ, a loss's pieces make a line plus one or two hinges, rise · max(t − knot, 0)."""

import itertools
from typing import NamedTuple

import numpy as np

from ....problem.checks import Array
from ..program import Plane, Program
from .expansion import Point


class Hinge(NamedTuple):
    """Its knot lies at t = origin + drift·λ."""

    rise: float
    origin: float
    drift: float

    def knot(self, lam: float) -> float:
        return self.origin + self.drift * lam

    def past(self, point: Point) -> Array:
        """How far each sample lies beyond the knot."""
        return point.t - self.knot(point.lam)


class Envelope:
    """The upper edge of the pieces. `slope` and `offset` are those of the leftmost."""

    def __init__(self, program: Program) -> None:
        pieces = sorted(program.pieces)
        self.slope, _, self.offset = pieces[0]
        self.neighbours = [_between(*pair) for pair in itertools.pairwise(pieces)]
        self.outer = [_between(pieces[0], pieces[-1])]

    def hinges(self, lam: float) -> list[Hinge]:
        """Cheap flips bury the middle piece, which leaves one hinge between the outer two."""
        is_buried = self.neighbours[0].knot(lam) > self.neighbours[-1].knot(lam)
        return self.outer if is_buried else self.neighbours


def rounded_total(past: Array, width: float) -> float:
    """Σ max(past, 0), with the corner replaced by a parabola from −width to width."""
    total = np.add.reduce(np.maximum(past, 0.0))
    if width:
        depths = np.maximum(width - np.abs(past), 0.0)
        total += depths @ depths / (4 * width)
    return float(total)


def _between(left: Plane, right: Plane) -> Hinge:
    rise, in_lam, offset = (after - before for before, after in zip(left, right, strict=True))
    return Hinge(rise, -offset / rise, -in_lam / rise)
