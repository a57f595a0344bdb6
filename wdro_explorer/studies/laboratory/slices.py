"""The objectives along one coordinate, and their slopes closing in on the subdifferential."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...methods.smoothing.objective import MOST_DRAWS, Objective, read_beta, require_sampler
from ...problem.checks import Array, finite_array, number, whole_number
from ...problem.errors import InputError
from ...problem.kinds import require_kind

POSITIONS = 81
NEAR_KINK = np.geomspace(1e-6, 5e-3, 9)
"""Extra positions on each side of a kink, as shares of the span, where slopes turn fastest."""


class Kink(NamedTuple):
    """The subdifferential here is the whole interval from the `left` slope to the `right`."""

    position: float
    left: float
    right: float


class Curve(NamedTuple):
    values: Array
    slopes: Array


def read_span(span: Any, least: float = -math.inf) -> tuple[float, float]:
    ends = finite_array("span", span)
    if ends.shape != (2,):
        raise InputError("span", "must be a pair (first, last)")
    low = number("span", float(ends[0]), least, ends="()")
    return low, number("span", float(ends[1]), low, ends="()")


class Line:
    """The points that differ from `point` in one coordinate. It remembers F along itself.

    Args:
        span: The first and last value of that coordinate.
        along: "lam", or the index of a coefficient.
    """

    def __init__(
        self, objective: Objective, point: Any, span: tuple[float, float], along: int | str = 0
    ) -> None:
        require_kind("objective", objective, Objective)
        space, d = objective.space, objective.problem.d
        index = d + 1 if along == "lam" else whole_number("along", along, 0, d - 1)
        self.objective, self.span = objective, read_span(span, 0 if along == "lam" else -math.inf)
        through = space.in_user_units(space.read(point))
        through[index], unit = 0.0, np.eye(d + 2)[index]
        self._origin = space.pack(through[:-2], *through[-2:])
        self._heading = space.pack(unit[:-2], *unit[-2:]) - space.pack(np.zeros(d), 0.0, 0.0)

    def trace(self, function: Callable[[Array], Any], positions: Any = None) -> Curve:
        """A function of vectors that returns a value and a gradient, along this line."""
        where = self.positions if positions is None else positions
        found = [function(self._origin + position * self._heading) for position in where]
        values, slopes = zip(*((one[0], one[1] @ self._heading) for one in found), strict=True)
        return Curve(np.array(values), np.array(slopes))

    def smoothed(self, beta: float) -> Curve:
        return self.trace(lambda vector: self.objective.smoothed_at(vector, beta))

    @cached_property
    def kinks(self) -> tuple[Kink, ...]:
        """The jumps in F's slope above 0.5% of its range, looked for in 240 cells of the span."""
        grid = np.linspace(*self.span, 241)
        slopes = self.trace(self.objective.exact_at, grid).slopes
        if not np.isfinite(slopes).any():
            raise InputError("point", "has a λ so small that F is infinite along the whole line")
        least = 0.005 * float(np.nanmax(slopes) - np.nanmin(slopes))
        rises = np.diff(slopes)
        beside = np.pad(rises, 1, mode="edge")
        cells = np.flatnonzero(rises - np.minimum(beside[:-2], beside[2:]) > least)
        found = (
            kink
            for i in cells
            for kink in self._corners(grid[i], grid[i + 1], slopes[i], slopes[i + 1], least)
        )
        kinks = {round(kink.position / (grid[1] - grid[0]), 4): kink for kink in found}
        return tuple(kinks.values())

    @cached_property
    def positions(self) -> Array:
        low, high = self.span
        offsets = (high - low) * np.concatenate([-NEAR_KINK, NEAR_KINK])
        near = [np.clip(kink.position + offsets, low, high) for kink in self.kinks]
        return np.unique(np.concatenate([np.linspace(low, high, POSITIONS), *near]))

    @cached_property
    def exact(self) -> Curve:
        return self.trace(self.objective.exact_at)

    @cached_property
    def subdifferential(self) -> Array:
        """The graph of ∂F as rows (position, slope) to be joined, rising vertically at a kink."""
        graph = np.column_stack([self.positions, self.exact.slopes])
        for position, left, right in self.kinks:
            apart = np.abs(graph[:, 0] - position) > 1e-7 * (self.span[1] - self.span[0])
            rise = np.column_stack([np.full(17, position), np.linspace(left, right, 17)])
            graph = np.vstack([graph[apart], rise])
        return graph[np.argsort(graph[:, 0], kind="stable")]

    def _corners(
        self, low: float, high: float, left: float, right: float, least: float
    ) -> list[Kink]:
        """Follow the larger half of a rise in slope. A kink keeps it; a smooth bend does not.

        Then look on both sides of the kink, since a cell can hold several.
        """
        first, last, first_slope, last_slope = low, high, left, right
        for _ in range(32):
            middle = (low + high) / 2
            slope = self.trace(self.objective.exact_at, [middle]).slopes[0]
            if slope - left > right - slope:
                high, right = middle, slope
            else:
                low, left = middle, slope
            if not right - left > least:
                return []
        return [
            *self._corners(first, low, first_slope, left, least),
            Kink(float(low + high) / 2, float(left), float(right)),
            *self._corners(high, last, right, last_slope, least),
        ]


@dataclass(frozen=True, eq=False, kw_only=True)
class Slice:
    """F, F^β and F^{β,m} at `positions`, each with `values` and `slopes`."""

    positions: Array
    exact: Curve
    smoothed: Curve
    sampled: Curve
    kinks: tuple[Kink, ...]
    subdifferential: Array


def objective_slice(
    line: Line, beta: float, draws: int = 64, *, sampler: str = "prior", seed: int = 0
) -> Slice:
    """The three objectives along `line`, with the same draws at every position."""
    require_kind("line", line, Line)
    objective, beta = line.objective, read_beta(beta)
    m, seed = whole_number("draws", draws, 1, MOST_DRAWS), whole_number("seed", seed, 0)
    require_sampler(objective.space, sampler)
    if sampler == "prior":
        drawn = objective.space.draw([np.random.default_rng(seed)], m)
        sampled = line.trace(lambda vector: objective.drawn_at(vector, beta, drawn))
    else:
        sampled = line.trace(
            lambda vector: objective.guided_at(vector, beta, m, [np.random.default_rng(seed)])
        )
    return Slice(
        positions=line.positions,
        exact=line.exact,
        smoothed=line.smoothed(beta),
        sampled=sampled,
        kinks=line.kinks,
        subdifferential=line.subdifferential,
    )
