"""A primal-dual interior-point method, which serves every loss, norm and κ.

Each inequality has a slack s and a multiplier z, and the sum of their products is the duality gap.
Newton's method drives all the products to 0 together. Mehrotra's rule sets the pace: first predict
how far a step aimed straight at 0 would get, then aim at a gap that this suggests is within reach.

The unknowns are x, then λ, then (for squared loss) σ. The terms eliminate everything else, so that
a step costs one weighted Gram matrix and one small Cholesky factor.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...problem.checks import Array
from .algebra import Solve
from .cone import Cone
from .newton_matrix import invert_newton_matrix
from .program import SMALLEST_GAP, Candidate, Dual, Program
from .terms import sample_terms

MAX_STEPS = 100
import os

P = [float(v) for v in os.environ.get("P", "0.1 0.99 3 1").split()]


class Point(NamedTuple):
    """Values of the unknowns, slacks and multipliers, or a step in them."""

    unknowns: Array
    s: Array
    z: Array


class InteriorPoint:
    name = "interior-point"

    def __init__(self, program: Program) -> None:
        self.design = design = program.design
        self.samples = sample_terms(program)
        self.cone = Cone(program) if program.radius > 0 else None
        self.terms = [*self.samples, self.cone] if self.cone else self.samples
        self.lam = design.size
        unknowns = np.zeros(design.size + program.power)
        unknowns[-1] = 2.0
        unknowns[self.lam] = self.cone.first_lam() if self.cone else 1.0
        self.t = design.offset
        inputs = self._inputs(unknowns, self.t)
        s, z = zip(*(term.start(*i) for term, i in zip(self.terms, inputs)), strict=True)
        ends = [0, *itertools.accumulate(map(len, s))]
        self.parts = [slice(*pair) for pair in itertools.pairwise(ends)]
        self.point = Point(unknowns, np.concatenate(s), np.concatenate(z))
        products = self.point.s * self.point.z
        self.gap_shares = products / products.sum()

    def steps(self) -> Iterator[float]:
        for _ in range(MAX_STEPS):
            yield self._step()

    def candidate(self) -> Candidate:
        duals = [
            term.dual(self.t, self.point.z[part]) for term, part in zip(self.samples, self.parts)
        ]
        return Candidate(self.point.unknowns[: self.lam], Dual(*map(sum, zip(*duals))))

    def _step(self) -> float:
        unknowns, s, z = self.point
        gap = s @ z
        solve = self._linearise()

        guess, _ = self._direction(solve, np.zeros(len(s)))
        reach = min(1.0, self._distance_to_boundary(guess))
        second_order = guess.s * guess.z
        reachable = max((1 - reach) * gap + reach**2 * second_order.sum(), 0.0)
        bend = reach**2 * sum(term.bend() for term in self.terms)
        target = max(gap * (reachable / gap) ** P[2], min(P[0] * bend, gap), SMALLEST_GAP)

        step, t_step = self._direction(
            solve, (target * self.gap_shares - (reach if reach < 0.1 else 1) * second_order) / s
        )
        length = min(1.0, P[1] * self._distance_to_boundary(step))
        for term in self.terms:
            length = term.trusted_length(length, gap)
        for term in self.terms:
            term.advance(length)
        self.t = self.t + length * t_step
        self.point = Point(
            unknowns + length * step.unknowns, s + length * step.s, z + length * step.z
        )
        self.info = (reach, length, bend, target)
        return float(self.point.s @ self.point.z)

    def _inputs(self, unknowns: Array, t: Array) -> list[tuple[Array, float]]:
        """Each term's vector and scalar."""
        inputs = [(t, unknowns.item(-1))] * len(self.samples)
        if self.cone:
            inputs.append((self.design.normed(unknowns), unknowns.item(self.lam)))
        return inputs

    def _linearise(self) -> Solve:
        unknowns, s, z = self.point
        curvatures = [
            term.linearise(*inputs, s[part], z[part])
            for term, inputs, part in zip(self.terms, self._inputs(unknowns, self.t), self.parts)
        ]
        of_cone = curvatures.pop() if self.cone else None
        of_samples = curvatures.pop()
        for smooth in curvatures:
            of_samples = of_samples._replace(diagonal=of_samples.diagonal + smooth.diagonal)
        return invert_newton_matrix(self.design, len(unknowns), of_samples, of_cone, self.cone)

    def _direction(self, solve: Solve, aim: Array) -> tuple[Point, Array]:
        """Newton's step towards products s·z = s·aim, and the step in t that comes with it."""
        unknowns, s, z = self.point
        gradient = np.zeros(len(unknowns))
        in_t = None
        for term, part in zip(self.samples, self.parts):
            in_vector, in_scalar = term.gradient(aim[part])
            in_t = in_vector if in_t is None else in_t + in_vector
            gradient[-1] += in_scalar
        gradient[: self.lam] = self.design.columns @ in_t
        if self.cone:
            in_w, in_lam = self.cone.gradient(aim[self.parts[-1]])
            gradient[: self.design.d] += self.design.normed(in_w)
            gradient[self.lam] += in_lam
        step = solve(-gradient)
        t_step = step[: self.lam] @ self.design.columns
        inputs = self._inputs(step, t_step)
        s_step = np.concatenate([term.follow(*i) for term, i in zip(self.terms, inputs)])
        return Point(step, s_step, aim - z - z * s_step / s), t_step

    def _distance_to_boundary(self, step: Point) -> float:
        """The length of step at which a slack or a multiplier first reaches 0."""
        return -1 / min((step.s / self.point.s).min(), (step.z / self.point.z).min(), -1e-9)
