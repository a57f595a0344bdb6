"""The fits of one problem at several radii."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from .checks import Array

Solution = TypeVar("Solution")


@dataclass(frozen=True, eq=False)
class RadiusPath(Sequence[Solution]):
    """A sequence of fits, in the order of `radii`.

    `critical` is the critical radius, or a way to find it when it is first asked for.
    """

    radii: Array
    fits: tuple[Solution, ...]
    critical: float | Callable[[], float | None] | None = field(default=None, repr=False)

    @cached_property
    def critical_radius(self) -> float | None:
        """The smallest ε at which θ = 0 is optimal, or None if there is none."""
        return self.critical() if callable(self.critical) else self.critical

    @property
    def values(self) -> Array:
        return np.array([fit.value for fit in self[:]])

    def __getitem__(self, index: Any) -> Any:
        return self.fits[index]

    def __len__(self) -> int:
        return len(self.fits)
