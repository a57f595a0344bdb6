"""The fits of one problem at several radii."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from .checks import Array

Solution = TypeVar("Solution")


@dataclass(frozen=True, eq=False)
class RadiusPath(Sequence[Solution]):
    """A sequence of fits, in the order of `radii`.

    `critical_radius` is the smallest ε at which θ = 0 is optimal, or None if there is none.
    """

    radii: Array
    fits: tuple[Solution, ...]
    critical_radius: float | None = None

    @property
    def values(self) -> Array:
        return np.array([fit.value for fit in self[:]])

    def __getitem__(self, index: Any) -> Any:
        return self.fits[index]

    def __len__(self) -> int:
        return len(self.fits)
