"""The samples near one knot, which are the only ones that a step can carry across it."""

import numpy as np

from ....problem.checks import Array, Indices
from ..algebra import blocks, diagonal_of, gram
from .expansion import Expansion
from .hinges import Hinge
from .quadratic import Rows


class Band:
    """A hinge, as one step sees it.

    Attributes:
        past: How far each sample lies beyond the knot, at the start of the step.
        near: The samples in the band.
        extent: How far the band reaches to either side.
        width: How far to either side the hinge is rounded off.
        shares: How much of the hinge's rise each sample's slope has.
    """

    shares: Array
    width = 0.0

    def __init__(self, hinge: Hinge, past: Array, near: Indices, extent: float) -> None:
        self.hinge, self.past, self.near, self.extent = hinge, past, near, extent

    @property
    def density(self) -> float:
        """The near samples' total curvature, if the rise is spread evenly over the band."""
        return len(self.near) * self.hinge.rise / (2 * self.extent)

    def _normals(self, expansion: Expansion, samples: Indices) -> Array:
        """The gradients of `past` in the unknowns, a column for each sample."""
        normals = np.empty((len(expansion.unknowns), len(samples)))
        expansion.columns.take(samples, axis=1, out=normals[:-1], mode="clip")  # unbuffered
        normals[-1] = -self.hinge.drift
        return normals


class RoundedBand(Band):
    """Many samples, for which a parabola stands in for the hinge."""

    def __init__(self, hinge: Hinge, past: Array, near: Indices, width: float) -> None:
        super().__init__(hinge, past, near, width)
        self.width = width
        self.shares = np.minimum(np.maximum(past * (0.5 / width) + 0.5, 0.0), 1.0)

    def add_curvature(self, expansion: Expansion) -> None:
        for part in blocks(len(self.near), len(expansion.unknowns)):
            normals = self._normals(expansion, self.near[part])
            expansion.hessian += self.density / len(self.near) * gram(normals)
        # A rare category may have no sample in the band, but its coefficient must not run away.
        diagonal = diagonal_of(expansion.hessian)[:-1]
        np.maximum(diagonal, 0.1 * self.density * expansion.spreads**2, out=diagonal)

    def follow(self, past: Array) -> float:
        """Carry the shares along the parabola, and return by how much they overshoot its ends."""
        self.shares[self.near] = shares = past[self.near] * (0.5 / self.width) + 0.5
        return float(np.add.reduce(np.maximum(np.abs(shares - 0.5) - 0.5, 0.0)))


class ExactBand(Band):
    """The `count` nearest samples and the `strays`, each with its own corner."""

    def __init__(self, hinge: Hinge, past: Array, count: int, strays: Indices) -> None:
        distances, count = np.abs(past), min(count + len(strays), len(past))
        distances[strays] = 0.0
        near = distances.argpartition(count - 1)[:count].copy()
        super().__init__(hinge, past, near, max(distances.item(near[-1]), 1e-6))
        self.shares = (past > 0).astype(float)
        self.towards = 1 - 2 * self.shares[near]

    def rows(self, expansion: Expansion) -> Rows:
        """Each sample stays on its side of the knot, or pays the rise."""
        normals = self._normals(expansion, self.near) * self.towards
        return Rows(normals.T, np.abs(self.past[self.near]), self.hinge.rise)

    def accept(self, multipliers: Array) -> None:
        """A row's multiplier is how much of the rise its sample gains or loses."""
        self.shares[self.near] += self.towards * multipliers / self.hinge.rise

    def strays(self, past: Array) -> Indices:
        """The samples from outside the band that have crossed the knot, once they are at `past`."""
        crossed = past * self.past < 0
        crossed[self.near] = False
        return crossed.nonzero()[0]
