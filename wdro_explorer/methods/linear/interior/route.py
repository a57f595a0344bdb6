"""A primal-dual interior-point method, which serves every loss, norm and κ.

Each inequality has a slack s and a multiplier z, and the sum of their products is the duality gap.
Newton's method drives all the products to 0 together. Mehrotra's rule sets the pace: first predict
how far a step aimed straight at 0 would get, then aim at a gap that this suggests is within reach.

The unknowns are x, then λ, then (for squared loss) σ. The terms eliminate everything else, so that
a step costs one weighted Gram matrix and one small Cholesky factor.

The textbook step stops short of the first s or z to reach 0, and among thousands of samples one
always does so early. A bold step stops for the cone alone, and then puts each sample that it has
carried over a kink back inside. That halves the number of steps, but may fail to converge,
so the method also has a cautious form, with textbook steps and more careful algebra.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....problem.checks import Array
from ..algebra import Solve
from ..program import SMALLEST_GAP, Candidate, Dual, Program
from .cone import Cone
from .matrix import NewtonMatrix
from .terms import WARM_WIDTH, Kinks, sample_terms

MAX_STEPS = 100
BOLD_STEPS = 25
CONE_SHARE = 0.3
"""How much of its starting share of the gap the cone is held to, so that λ comes down early."""


class Point(NamedTuple):
    """Values of the unknowns, slacks, multipliers and arguments t, or a step in them."""

    unknowns: Array
    s: Array
    z: Array
    t: Array


class Start(NamedTuple):
    """A guess at x and λ, and a finished run on a similar programme to lend its multipliers."""

    x: Array
    lam: float
    neighbour: "InteriorPoint"


class InteriorPoint:
    name = "interior-point"

    def __init__(self, program: Program, damping: float = 0, start: Start | None = None) -> None:
        """Any `damping` asks for the cautious form."""
        self.design = design = program.design
        self.program, self.damping, self.bold = program, damping, not damping
        self.samples = sample_terms(program)
        self.cone = Cone(program) if program.radius > 0 else None
        self.terms = [*self.samples, self.cone] if self.cone else self.samples
        self.lam = design.size  # its place among the unknowns

        unknowns = np.zeros(design.size + program.power)
        unknowns[-1] = 2.0
        unknowns[self.lam] = self.cone.first_lam() if self.cone else 1.0
        inputs = zip(self.terms, self._inputs(unknowns, design.offset), strict=True)
        s, z = zip(*(term.start(*given) for term, given in inputs), strict=True)
        self.point = Point(unknowns, np.concatenate(s), np.concatenate(z), design.offset.copy())
        ends = [0, *itertools.accumulate(map(len, s))]
        self.parts = [slice(*pair) for pair in itertools.pairwise(ends)]
        self.cone_part = slice(ends[len(self.samples)], None)

        self.gap_shares = self.point.s * self.point.z
        self.gap_shares[self.cone_part] *= CONE_SHARE * design.n * design.weights.min()
        self.gap_shares /= self.gap_shares.sum()
        if start:
            self._resume(start)

    @property
    def x(self) -> Array:
        return self.point.unknowns[: self.lam]

    def _resume(self, start: Start) -> None:
        """Start from the guess, drawn inside the cone by a little of the cold start."""
        neighbour, cold, part = start.neighbour, self.point, self.cone_part
        unknowns, s, z, _ = neighbour.point
        s, z = s[neighbour.cone_part] * (start.lam / unknowns[self.lam]), z[neighbour.cone_part]
        if self.cone:
            s[-1] = start.lam - self.cone.floor
        # At a small radius the cold λ is huge, and must not carry the flips far from their kinks.
        share = min(1e-3, WARM_WIDTH * start.lam / cold.unknowns[self.lam] + 1e-9)
        unknowns = np.concatenate((start.x, [start.lam], unknowns[self.lam + 1 :]))
        unknowns, s, z = (
            warm + share * (far - warm)
            for warm, far in ((unknowns, cold.unknowns), (s, cold.s[part]), (z, cold.z[part]))
        )
        z = np.maximum(z, 0.3 * WARM_WIDTH * self.gap_shares[part] / s)
        t = self.design.arguments(unknowns[: self.lam])
        own_s, own_z = self.samples[-1].resume(t, unknowns.item(-1), neighbour.samples[-1])
        self.point = Point(unknowns, np.append(own_s, s), np.append(own_z, z), t)

    def steps(self) -> Iterator[float]:
        gap = float(self.point.s @ self.point.z)
        for count in range(MAX_STEPS):
            self._step(gap, self.bold and count < BOLD_STEPS)
            gap = float(self.point.s @ self.point.z)
            yield gap

    def candidate(self) -> Candidate:
        _, _, z, t = self.point
        duals = [
            term.dual(t, z[part]) for term, part in zip(self.samples, self.parts, strict=False)
        ]
        gradient = np.zeros(self.lam)
        if self.cone:
            gradient[: self.design.d] = self.design.normed(self.cone.resistance(z[self.cone_part]))
        return Candidate(self.x.copy(), Dual(*np.add.reduce(duals)), gradient)

    def _step(self, gap: float, bold: bool) -> None:
        solve = self._linearise(gap)
        target, aim = self._predict(solve, gap)
        step = self._direction(solve, aim)
        del aim  # with a million samples, every vector counts
        self._advance(step, gap, target, bold)

    def _predict(self, solve: Solve, gap: float) -> tuple[float, Array]:
        """The gap to go for, and the aim that gets there, allowing for what a linear step omits."""
        guess = self._direction(solve, np.zeros(len(self.point.s)))
        reach = min(1.0, self._room(guess))
        second_order = guess.s * guess.z
        reachable = max((1 - reach) * gap + reach**2 * second_order.sum(), 0.0)
        # The gap must not close faster than the curved terms converge, or it would trap them.
        bend = reach**2 * sum(term.bend() for term in self.terms)
        least = max(min(bend / 10 if self.bold else bend, gap), SMALLEST_GAP)
        target = max(gap * (reachable / gap) ** 3, least)
        del guess
        return target, (target * self.gap_shares - math.sqrt(reach) * second_order) / self.point.s

    def _advance(self, step: Point, gap: float, target: float, bold: bool) -> None:
        kinks = self.samples[-1]
        margin = min(max(target / gap, 1e-6), 1e-3) if bold else 1e-2
        safe = length = min(1.0, (1 - margin) * self._room(step))
        if bold and safe < 0.9 and isinstance(kinks, Kinks):
            length = max(safe, min(1.0, 9 * safe, 0.95 * self._room(step, self.cone_part)))
        for term in self.terms:
            length = term.trusted_length(length, gap)
        for term in self.terms:
            term.advance(length)
        for now, change in zip(self.point, step, strict=True):
            change *= length
            now += change
        if length > safe and isinstance(kinks, Kinks):
            part = slice(self.cone_part.start)
            products = (gap + length * (target - gap)) * self.gap_shares[part]
            kinks.put_back(
                self.point.s[part], self.point.z[part], step.s[part], step.z[part], products
            )

    def _inputs(self, unknowns: Array, t: Array) -> list[tuple[Array, float]]:
        """Each term's vector and scalar."""
        inputs = [(t, unknowns.item(-1))] * len(self.samples)
        if self.cone:
            inputs.append((self.design.normed(unknowns), unknowns.item(self.lam)))
        return inputs

    def _linearise(self, gap: float) -> Solve:
        unknowns, s, z, t = self.point
        self.stiffness = stiffness = z / s
        *smooth, last = self.samples
        part, of_cone = slice(self.cone_part.start), None
        of_samples = last.linearise(t, unknowns.item(-1), s[part], stiffness[part])
        for term in smooth:
            of_samples = of_samples.plus(term.linearise(t, 0.0, s[:0], s[:0]).diagonal)
        if self.cone:
            part, w = self.cone_part, self.design.normed(unknowns)
            of_cone = self.cone.linearise(w, unknowns.item(self.lam), s[part], stiffness[part])
        matrix = NewtonMatrix(
            self.design, len(unknowns), of_samples, of_cone, self.program.parabola
        )
        return matrix.careful_inverse(self.damping * gap) if self.damping else matrix.inverse()

    def _direction(self, solve: Solve, aim: Array) -> Point:
        """Newton's step towards products s·z = s·aim."""
        step = solve(-self._gradient(aim))
        t_step = step[: self.lam] @ self.design.columns
        inputs = zip(self.terms, self._inputs(step, t_step), strict=True)
        s_step = np.concatenate([term.follow(*given) for term, given in inputs])
        z_step = aim - self.point.z
        z_step -= self.stiffness * s_step
        return Point(step, s_step, z_step, t_step)

    def _gradient(self, aim: Array) -> Array:
        gradient = np.zeros(len(self.point.unknowns))
        *smooth, last = self.samples
        in_t, gradient[-1] = last.gradient(aim[: self.cone_part.start])
        for term in smooth:
            in_t += term.gradient(aim[:0])[0]
        gradient[: self.lam] = self.design.columns @ in_t
        if parabola := self.program.parabola:
            gradient[: self.lam] += parabola.hessian @ self.x + parabola.linear
        if self.cone:
            in_w, in_lam = self.cone.gradient(aim[self.cone_part])
            gradient[: self.design.d] += self.design.normed(in_w)
            gradient[self.lam] += in_lam
        return gradient

    def _room(self, step: Point, part: slice = slice(None)) -> float:
        """The length of step at which a slack or a multiplier first reaches 0."""
        pairs = (step.s, self.point.s), (step.z, self.point.z)
        rates = (np.minimum.reduce(move[part] / now[part], initial=-1e-9) for move, now in pairs)
        return -1 / float(min(rates))


class AtLargerRadius(InteriorPoint):
    """For a model that fits exactly, at a radius so small that its dual point drowns in rounding.

    Such a model stays the best as the radius grows, and the dual point grows in proportion. So
    solve there, and leave it to the certificate to shrink the dual point back.
    """

    def __init__(self, program: Program) -> None:
        super().__init__(replace(program, radius=1e4 * program.radius))

    def candidate(self) -> Candidate:
        return super().candidate()._replace(gradient=None)
