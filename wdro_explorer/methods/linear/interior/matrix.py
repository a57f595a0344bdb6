"""Three ways to invert the interior-point method's Newton matrix, given its terms' curvatures.

The samples' curvature is in t and the last unknown. The cone's is in w and λ. All of it is a sum of
squares, so the matrix is CCᵀ for a C with one column for each square.
"""

import itertools
from dataclasses import dataclass

import numpy as np

from ....problem.checks import Array
from ..algebra import Solve, blocks, gram, inverse_of, inverse_of_factor, inverse_of_wide, triangle
from ..design import Design
from ..program import Parabola
from .cone import ConeCurvature
from .terms import Curvature


@dataclass
class NewtonMatrix:
    design: Design
    order: int
    samples: Curvature
    cone: ConeCurvature | None
    parabola: Parabola | None

    def inverse(self) -> Solve:
        """The quick way: add the squares up, and take the Cholesky factor."""
        if self.cone and self._is_wide():
            return self._wide_inverse(self.cone)
        design, samples, d, lam = self.design, self.samples, self.design.d, self.design.size
        matrix = np.zeros((self.order, self.order))
        matrix[:lam, :lam] = gram(design.columns, samples.diagonal)
        if self.parabola:
            matrix[:lam, :lam] += self.parabola.hessian
        matrix[-1, -1] = samples.corner
        if samples.shift is not None:
            cross = samples.diagonal * samples.shift
            matrix[-1, :lam] = design.columns @ cross
            matrix[-1, -1] += cross @ samples.shift
        if self.cone is None:
            matrix[lam, lam] = 1.0  # λ has no part to play
            return inverse_of(matrix)

        diagonal, shift, corner, *_ = self.cone
        column, cross = self._sum_column(self.cone), diagonal * shift
        matrix += column[:, None] * column
        if design.mixing:
            matrix[:d, :d] += gram(design.mixing.inverse_root, diagonal)
        else:
            matrix.ravel()[: d * (self.order + 1) : self.order + 1] += diagonal
        matrix[lam, :d] += design.normed(cross)
        matrix[lam, lam] += corner + cross @ shift
        return inverse_of(matrix)

    def careful_inverse(self, damping: float) -> Solve:
        """Factor C itself, which keeps twice the digits, and damp steps that change no score."""
        assert self.parabola is None  # screening is never careful
        design, d, lam = self.design, self.design.d, self.design.size
        dampers = damping * design.spreads**2
        if self.cone and self._is_wide():
            damped = Curvature(*self.cone[:3]).plus(dampers[:d])
            return self._wide_inverse(self.cone._replace(**damped._asdict()))
        diagonal = np.zeros(self.order)
        diagonal[:lam] = dampers
        diagonal[-1] += self.samples.corner
        diagonal[lam] += self.cone.corner if self.cone else 1.0
        parts = [np.diag(np.sqrt(diagonal))]
        if self.cone:
            squares = np.zeros((self.order, d))
            squares[:d] = design.mixing.inverse_root if design.mixing else np.eye(d)
            squares[lam] = self.cone.shift
            parts += [squares * np.sqrt(self.cone.diagonal), self._sum_column(self.cone)[:, None]]
        samples = map(self._sample_columns, blocks(design.n, self.order))
        return inverse_of_factor(triangle(itertools.chain(samples, parts)))

    def _is_wide(self) -> bool:
        return self.design.d > 2 * self.design.n + 30 and not self.design.mixing

    def _wide_inverse(self, cone: ConeCurvature) -> Solve:
        """With far more features than samples, the matrix is a diagonal plus a low rank."""
        d, lam = self.design.d, self.design.size
        columns = np.column_stack([self._sample_columns(slice(None)), self._sum_column(cone)])
        columns[lam] -= cone.shift @ columns[:d]  # w + shift·λ in place of w uncouples the two
        diagonal = np.zeros(self.order)
        diagonal[:d], diagonal[-1] = cone.diagonal, self.samples.corner
        diagonal[lam] += cone.corner
        solve_shifted = inverse_of_wide(diagonal, columns)

        def solve(vector: Array) -> Array:
            vector[lam] -= cone.shift @ vector[:d]
            answer = solve_shifted(vector)
            answer[:d] -= cone.shift * answer[lam]
            return answer

        return solve

    def _sample_columns(self, block: slice) -> Array:
        roots = np.sqrt(self.samples.diagonal[block])
        columns = np.zeros((self.order, len(roots)))
        columns[: self.design.size] = self.design.columns[:, block] * roots
        if self.samples.shift is not None:
            columns[-1] = self.samples.shift[block] * roots
        return columns

    def _sum_column(self, cone: ConeCurvature) -> Array:
        column = np.zeros(self.order)
        column[: self.design.d] = self.design.normed(cone.sum_in_w)
        column[self.design.size] = cone.sum_in_lam
        return column
