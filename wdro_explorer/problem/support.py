"""The region that the adversary's atoms must stay inside: a box, whose sides may be open."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .checks import Array
from .errors import InputError

ROUNDING = 8 * np.finfo(float).eps


@dataclass(frozen=True, eq=False)
class Box:
    """lower ≤ x ≤ upper, with one entry per feature. An infinite entry is an open side."""

    lower: Array
    upper: Array

    def contains(self, points: ArrayLike) -> NDArray[np.bool_]:
        """Whether each row lies inside, up to rounding."""
        return np.logical_not(self.outside(points).any(axis=-1))

    def outside(self, points: ArrayLike) -> NDArray[np.bool_]:
        """Which entries break their bounds by more than rounding."""
        points = np.asarray(points)
        above_lower = points >= self.lower - ROUNDING * np.abs(self.lower)
        return ~(above_lower & (points <= self.upper + ROUNDING * np.abs(self.upper)))

    def touches(self, points: Array) -> NDArray[np.bool_]:
        """Which entries lie on the wall."""
        return (points == self.lower) | (points == self.upper)


def make_support(support: Any, X: Array, names: tuple[str, ...]) -> Box | None:
    """Read `support`: None, or (lower, upper) of numbers or vectors. X must lie inside it."""
    if support is None:
        return None
    box = Box(*_read_bounds(support, X.shape[1]))
    for j in np.flatnonzero(box.lower > box.upper):
        raise InputError(
            "support",
            f"must have lower ≤ upper, but feature {names[j]!r} has "
            f"{box.lower[j]:g} and {box.upper[j]:g}",
        )
    for i, j in np.argwhere(box.outside(X)):
        raise InputError(
            "support",
            f"must contain the data, but row {i} has {X[i, j]:.15g} in feature {names[j]!r}, "
            f"outside [{box.lower[j]:.15g}, {box.upper[j]:.15g}]",
        )
    return box


def _read_bounds(support: Any, d: int) -> tuple[Array, Array]:
    try:
        lower, upper = (support.lower, support.upper) if isinstance(support, Box) else support
        if isinstance(support, str | dict | set):
            raise TypeError(f"it is a {type(support).__name__}")
        ends = (-np.inf if lower is None else lower, np.inf if upper is None else upper)
        lower, upper = (np.broadcast_to(np.array(end, dtype=float), d) for end in ends)
    except (TypeError, ValueError) as cause:
        raise InputError(
            "support", f"must be a pair (lower, upper), each a number or {d} numbers"
        ) from cause
    if not ((lower < np.inf) & (upper > -np.inf)).all():
        raise InputError(
            "support", "must hold numbers, with -inf for no lower bound and inf for no upper bound"
        )
    return lower, upper
