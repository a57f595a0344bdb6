"""A view of the whole plane: the data at its natural scale, the rest squeezed into a rim.

Inside a rounded box the map is affine. A point g boxes from the centre is drawn at
1 + BAND·(1 − (1 + k(g − 1))^−s) boxes, so the outer edge of the band is infinity. The constant k
makes the slope continuous, and a small s leaves room for many powers of ten.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...problem.checks import Array
from ...problem.cost import p_norm

HALF_SIZE = np.array([1.35, 1.0])
BAND = 0.34
SQUARENESS = 8
SQUEEZE = 0.15
FILL = 0.88
"""The share of the box that the data takes up."""


@dataclass(frozen=True, eq=False)
class Lens:
    centre: Array
    units: Array

    def show(self, points: Array) -> Array:
        natural = (points - self.centre) / self.units
        boxes = np.maximum(_boxes(natural), 1.0)
        return natural * (squeezed(boxes) / boxes)[:, None]

    def bend(self, start: Array, points: Array) -> Array:
        """Where each move, from a drawn `start` to a true point, ends or leaves the box."""
        ends = (points - self.centre) / self.units
        far = ~in_box(ends)
        steps = ends[far] - start[far]
        directions = steps / np.maximum(np.hypot(*steps.T), 1e-300)[:, None]
        lengths = np.linspace(0, 2 * np.hypot(*HALF_SIZE), 60)
        inside = in_box(start[far, None] + lengths[:, None] * directions[:, None])
        ends[far] = (
            start[far] + directions * lengths[np.maximum(inside.argmin(axis=1) - 1, 0), None]
        )
        return ends

    def locate(self, x: float, y: float) -> Array:
        """The point drawn at (x, y), which is first pulled back to half way across the band."""
        shown = np.array([x, y])
        drawn = max(float(_boxes(shown)), 1.0)
        boxes = 1 + BAND * SQUEEZE * ((1 - min((drawn - 1) / BAND, 0.5)) ** (-1 / SQUEEZE) - 1)
        return self.centre + self.units * shown * boxes / drawn


def lens_around(points: Array, aspect: Array | None) -> Lens:
    """`aspect` gives the lengths along each axis that must look equal, if any must."""
    low, high = points.min(axis=0), points.max(axis=0)
    units = np.where(high > low, (high - low) / 2, 1.0) / (FILL * HALF_SIZE)
    if aspect is not None:
        units = aspect * (units / aspect).max()
    return Lens((low + high) / 2, units)


def squeezed(boxes: Array) -> Array:
    return 1 + BAND * (1 - (1 + (boxes - 1) / (BAND * SQUEEZE)) ** -SQUEEZE)


def outline(boxes: float) -> Array:
    """The ring of points `boxes` from the centre, as drawn."""
    angles = np.linspace(0, 2 * np.pi, 241)
    ring = np.column_stack([np.cos(angles), np.sin(angles)]) * HALF_SIZE
    return ring * (squeezed(np.array(boxes)) / _boxes(ring))[:, None]


def in_box(shown: Array) -> NDArray[np.bool_]:
    return _boxes(shown) <= 1


def _boxes(natural: Array) -> Array:
    return p_norm(natural / HALF_SIZE, SQUARENESS)
