"""The kinks of the loss, as Newton's method sees them.

While steps are long, many samples may cross a knot. So the hinge is rounded off, and lends the
method its curvature. Once they are few each is kept exactly, as a row that the step may break at a
price. Such a step ends on the very corner.
"""

import math

import numpy as np

from ....problem.checks import Array, Indices
from ..algebra import rms
from ..program import Dual, Program
from .band import ExactBand, RoundedBand
from .expansion import Expansion, Point, SampleTerm
from .hinges import Envelope, Hinge, rounded_total
from .quadratic import Rows

NOBODY = np.empty(0, dtype=np.intp)


class Kinks(SampleTerm):
    """One band for each hinge, chosen afresh at every step.

    Attributes:
        reach: How far the next step is expected to move a sample.
        count: How many samples a band may keep exactly.
        strays: Samples that crossed a knot from outside its band, and now always belong to it.
        misses: How many steps had so many strays that their band was plainly too narrow.
    """

    def __init__(self, program: Program, reach: float) -> None:
        self.design, self.has_flips = program.design, program.has_flips
        self.envelope, self.reach = Envelope(program), reach
        self.count = 5 * self.design.size + 16 + math.isqrt(self.design.n) // 4
        self.strays: dict[Hinge, Indices] = {}
        self.misses = 0

    @property
    def is_settled(self) -> bool:
        """Whether the last step saw every corner that it met."""
        return len(self.exact) == len(self.bands) and not self.has_new_strays

    def total(self, point: Point) -> float:
        total = self.envelope.slope * np.add.reduce(point.t) + self.envelope.offset * len(point.t)
        widths = {band.hinge: band.width for band in self.bands}
        for hinge in self.envelope.hinges(point.lam):
            width = widths.get(hinge, max(widths.values()))
            total += hinge.rise * rounded_total(hinge.past(point), width)
        return float(total)

    def slopes(self, point: Point) -> Array:
        self.bands = [self._band(hinge, point) for hinge in self.envelope.hinges(point.lam)]
        self.exact = [band for band in self.bands if isinstance(band, ExactBand)]
        return self._slopes()

    def expand(self, expansion: Expansion) -> None:
        for band in self.bands:
            expansion.density += band.density
            if drift := band.hinge.drift:
                expansion.gradient[-1] -= band.hinge.rise * drift * np.add.reduce(band.shares)
            if isinstance(band, RoundedBand):
                band.add_curvature(expansion)

    def rows(self, expansion: Expansion) -> list[Rows]:
        return [band.rows(expansion) for band in self.exact]

    def accept(self, multipliers: list[Array]) -> None:
        for band, forces in zip(self.exact, multipliers, strict=True):
            band.accept(forces)

    def follow(self, step: Point, end: Point) -> float:
        self.has_new_strays, self.missed_by, total = False, 0.0, 0.0
        for band in self.bands:
            past, overshoot = band.hinge.past(end), 0.0
            if isinstance(band, RoundedBand):
                overshoot = band.follow(past)
            above = rounded_total(past, band.width) - float(band.shares @ past)
            if isinstance(band, ExactBand) and above > 1e-9:
                self._note(band, band.strays(past))
            total += band.hinge.rise * (above + overshoot)
        return total

    def narrow(self, step: Point, length: float) -> None:
        """Choose the next reach, after this much of the step was taken."""
        if len(self.exact) < len(self.bands):
            self.reach = max(self.reach / 4, min(length * rms(step.t), self.reach))
        else:
            self.reach = 3 * self.missed_by
            self.misses += self.missed_by > 0

    def dual(self) -> Dual:
        return Dual(self._slopes(), self.bands[-1].shares * self.has_flips)

    def _band(self, hinge: Hinge, point: Point) -> RoundedBand | ExactBand:
        past = hinge.past(point)
        near = (np.abs(past) < self.reach).nonzero()[0] if self.reach else NOBODY
        if len(near) > self.count:
            return RoundedBand(hinge, past, near, self.reach)
        return ExactBand(hinge, past, self.count, self.strays.get(hinge, NOBODY))

    def _slopes(self) -> Array:
        first, *others = (band.hinge.rise * band.shares for band in self.bands)
        return sum(others, first + self.envelope.slope)

    def _note(self, band: ExactBand, strays: Indices) -> None:
        if len(strays) > self.count / 2:
            self.missed_by = max(self.missed_by, band.extent)
        elif len(strays):
            self.strays[band.hinge] = np.append(self.strays.get(band.hinge, NOBODY), strays)
        self.has_new_strays |= len(strays) > 0
