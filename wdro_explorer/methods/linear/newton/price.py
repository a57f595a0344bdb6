"""The price of steepness and its constraint, as Newton's method sees them."""

import math

import numpy as np

from ....problem.checks import Array, Indices
from ..algebra import rms
from ..program import Program
from .expansion import Expansion, Point
from .norms import norm_for
from .quadratic import Quadratic, Rows

FEW = 16
"""So few coefficients that it does not pay to leave them out of a step."""
RETRIES = 10
"""How often one step may be taken again on new faces."""


class Price:
    """radius · price(λ), with ‖w‖_q ≤ λ."""

    def __init__(self, program: Program) -> None:
        self.program, self.design = program, program.design
        self.norm = norm_for(program.q, program.design.d)
        self.budget, self.left_out = program.design.n * program.radius, 0

    def total(self, point: Point) -> float:
        return self.budget * math.hypot(point.lam, self.program.leg)

    def free(self, point: Point, gradient: Array) -> Indices | slice:
        """At q = 1, the coefficients in use, and the steepest of those that would enter."""
        program, d = self.program, self.design.d
        if program.q != 1 or d < FEW or self.design.mixing or program.has_kinks:
            return slice(None)
        eagerness = np.where(point.x, np.inf, np.abs(gradient) - self._slope(point.lam))
        eagerness[d:] = np.inf
        wanted = np.count_nonzero(eagerness > 0)
        count = min(wanted, 2 * np.count_nonzero(point.x) + 4 * FEW)
        self.left_out = int(wanted - count)
        return np.sort(np.argsort(-eagerness)[:count]) if count < d - FEW / 2 else slice(None)

    def expand(self, expansion: Expansion) -> None:
        self.unknowns = unknowns = expansion.unknowns
        self.in_w = in_w = slice(len(unknowns) - 1 - (self.design.size - self.design.d))
        lam, leg = unknowns.item(-1), self.program.leg
        expansion.gradient[-1] += self._slope(lam)
        if leg:
            expansion.hessian[-1, -1] += self.budget * leg**2 / math.hypot(lam, leg) ** 3
        gradient, mixing = expansion.gradient[in_w], self.design.mixing
        curvature = self.norm.linearise(
            self._normed(unknowns[in_w]), mixing.times_root(gradient) if mixing else gradient
        )
        if curvature is not None:
            expansion.hessian[in_w, in_w] += self.budget * self._normed(self._normed(curvature).T)

    def minimise(self, quadratic: Quadratic, groups: list[Rows]) -> tuple[Array, list[Array]]:
        """The best step that keeps to the constraint, and the multipliers of `groups`."""
        for _ in range(RETRIES):
            step, multipliers = quadratic.solve([*groups, self._rows()])
            forces = multipliers.pop()[:-1] / self.design.n
            if self.norm.settle(self._normed(step[self.in_w]), forces):
                break
        if not self.design.mixing and (zeros := self.norm.zeros(forces)) is not None:
            step[zeros] = -self.unknowns[zeros]
        return step, multipliers

    def misfit(self, start: Point, step: Point, end: Point) -> float:
        """About what the gap gains where the faces were not the norm."""
        if self.left_out:
            return math.inf
        missed = abs(end.lam - start.lam - step.lam) / (end.lam or 1.0)
        total = 4 * self.budget * end.lam * missed**2
        if not self.program.has_kinks:
            return total + self._unsettled(step, end)
        if self.program.has_flips:  # whether a flip breaks even is judged to five digits
            total += 0.01 * self.design.n * missed * (end.lam > 1e-6)
        below, n = self.program.below, self.design.n
        rate = self.budget * abs(below.lam - end.lam) if below.radius else n * self.program.ceiling
        return total + rate * self.norm.overspend

    def _unsettled(self, step: Point, end: Point) -> float:
        """A small w has little effect on the gap, but must have its digits all the same."""
        spreads = self.design.spreads[: self.design.d]
        moved, size = (rms(x[: self.design.d] * spreads) for x in (step.x, end.x))
        return self.design.n * min(moved / (size + 1e-6), 1.0) ** 3 / 4

    def _slope(self, lam: float) -> float:
        leg = self.program.leg
        return self.budget * lam / math.hypot(lam, leg) if leg else self.budget

    def _rows(self) -> Rows:
        """The norm's faces and then λ's floor, in units of the objective."""
        faces, radius = self.norm.faces * self.program.radius, self.program.radius
        normals = np.zeros((len(faces) + 1, len(self.unknowns)))
        normals[:-1, self.in_w] = self._normed(faces[:, :-1])
        normals[:-1, -1], normals[-1, -1] = faces[:, -1], -radius
        room = normals @ -self.unknowns
        room[-1] -= radius * self.program.least_lam
        return Rows(normals, room, math.inf)

    def _normed(self, rows: Array) -> Array:
        return self.design.mixing.over_root(rows) if self.design.mixing else rows
