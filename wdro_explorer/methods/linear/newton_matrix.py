"""The interior-point method's Newton matrix, put together from its terms' curvatures.

The samples' curvature is in t and the last unknown. The cone's is in w and λ.
"""

import numpy as np

from ...problem.checks import Array
from .algebra import Solve, gram, inverse_of, inverse_of_wide
from .cone import Cone
from .design import Design
from .terms import Curvature


def invert_newton_matrix(
    design: Design, order: int, samples: Curvature, norm: Curvature | None, cone: Cone | None
) -> Solve:
    if norm and cone and design.d >= design.n and not design.mixing:
        return _invert_wide(design, order, samples, norm, cone)
    d, lam = design.d, design.size
    matrix = np.zeros((order, order))
    matrix[:lam, :lam] = gram(design.columns, samples.diagonal)
    matrix[-1, -1] = samples.corner
    if samples.cross is not None:
        matrix[-1, :lam] = design.columns @ samples.cross
    if norm and cone:
        row = np.zeros(order)
        row[:d], row[lam] = design.normed(cone.row), cone.row_lam
        matrix += row[:, None] * row
        if design.mixing:
            matrix[:d, :d] += gram(design.mixing.inverse_root, norm.diagonal)
        else:
            matrix.ravel()[: d * (order + 1) : order + 1] += norm.diagonal
        matrix[lam, :d] += design.normed(norm.cross)
        matrix[lam, lam] += norm.corner
    else:
        matrix[lam, lam] = 1.0
    return inverse_of(matrix)


def _invert_wide(
    design: Design, order: int, samples: Curvature, norm: Curvature, cone: Cone
) -> Solve:
    """With far more features than samples, complete squares to get a diagonal plus low rank."""
    d, lam = design.d, design.size
    diagonal, columns = np.zeros(order), np.zeros((order, design.n + 1))
    roots = np.sqrt(samples.diagonal + 1e-300)
    columns[:lam, :-1] = design.columns * roots
    if samples.cross is not None:
        columns[-1, :-1] = samples.cross / roots
        diagonal[-1] = max(samples.corner - columns[-1] @ columns[-1], 0.0)
    columns[:d, -1], columns[lam, -1] = cone.row, cone.row_lam

    shift = -norm.cross / norm.diagonal  # measuring w from shift·λ uncouples the two
    columns[lam] += shift @ columns[:d]
    diagonal[:d] = norm.diagonal
    diagonal[lam] += max(norm.corner + shift @ norm.cross, 0.0)
    solve_shifted = inverse_of_wide(diagonal, columns)

    def solve(vector: Array) -> Array:
        vector[lam] += shift @ vector[:d]
        answer = solve_shifted(vector)
        answer[:d] += shift * answer[lam]
        return answer

    return solve
