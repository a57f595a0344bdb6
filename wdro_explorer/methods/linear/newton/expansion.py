"""What the terms of the objective tell Newton's method. All of it is summed over the samples."""

from dataclasses import dataclass
from typing import NamedTuple

from ....problem.checks import Array, Indices
from ..program import Dual


class Point(NamedTuple):
    """A model, its λ and its arguments, or a step in them."""

    x: Array
    lam: float
    t: Array


@dataclass
class Expansion:
    """The objective to second order around `unknowns`: the `free` entries of x, and then λ.

    Attributes:
        columns, spreads: The design's, for those entries.
        density: The samples' total curvature in t, were their kinks rounded off.
    """

    free: Indices | slice
    unknowns: Array
    columns: Array
    spreads: Array
    gradient: Array
    hessian: Array
    density: float = 0.0


class SampleTerm:
    """A part of the loss. Each step calls `slopes`, then `expand`, then `follow`."""

    def total(self, point: Point) -> float:
        raise NotImplementedError

    def slopes(self, point: Point) -> Array:
        """Take `point` as the start of the next step, and return each sample's slope there."""
        raise NotImplementedError

    def expand(self, expansion: Expansion) -> None:
        """Add the term's curvature, and its slope in λ."""
        raise NotImplementedError

    def follow(self, step: Point, end: Point) -> float:
        """Carry the slopes to the step's end. Returns about how far the loss lies above them."""
        raise NotImplementedError

    def dual(self) -> Dual:
        """The slopes that the expansion has at the step's end, where they balance."""
        raise NotImplementedError
