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
    design: Design,
    order: int,
    damping: Array | None,
    samples: Curvature,
    norm: Curvature | None,
    cone: Cone | None,
) -> Solve:
    if norm and cone and design.d > 2 * design.n + 30 and not design.mixing:
        norm = norm if damping is None else norm.plus(damping[: design.d])
        return _invert_wide(design, order, samples, norm, cone)
    d, lam = design.d, design.size
    matrix = np.zeros((order, order))
    matrix[:lam, :lam] = gram(design.columns, samples.diagonal)
    diagonal = matrix.ravel()[:: order + 1]
    if damping is not None:
        diagonal[:lam] += damping
    matrix[-1, -1] = samples.corner
    if samples.shift is not None:
        cross = samples.diagonal * samples.shift
        matrix[-1, :lam] = design.columns @ cross
        matrix[-1, -1] += cross @ samples.shift
    if norm and cone:
        row = np.zeros(order)
        row[:d], row[lam] = design.normed(cone.row), cone.row_lam
        matrix += row[:, None] * row
        if design.mixing:
            matrix[:d, :d] += gram(design.mixing.inverse_root, norm.diagonal)
        else:
            diagonal[:d] += norm.diagonal
        assert norm.shift is not None
        cross = norm.diagonal * norm.shift
        matrix[lam, :d] += design.normed(cross)
        matrix[lam, lam] += norm.corner + cross @ norm.shift
    else:
        matrix[lam, lam] = 1.0
    return inverse_of(matrix)


def _invert_wide(
    design: Design, order: int, samples: Curvature, norm: Curvature, cone: Cone
) -> Solve:
    """With far more features than samples, the matrix is a diagonal plus a low rank."""
    d, lam = design.d, design.size
    diagonal, columns = np.zeros(order), np.zeros((order, design.n + 1))
    roots = np.sqrt(samples.diagonal)
    columns[:lam, :-1] = design.columns * roots
    if samples.shift is not None:
        columns[-1, :-1], diagonal[-1] = samples.shift * roots, samples.corner
    columns[:d, -1], columns[lam, -1] = cone.row, cone.row_lam

    assert norm.shift is not None
    shift = -norm.shift  # measuring w from shift·λ uncouples the two
    columns[lam] += shift @ columns[:d]
    diagonal[:d] = norm.diagonal
    diagonal[lam] += norm.corner
    solve_shifted = inverse_of_wide(diagonal, columns)

    def solve(vector: Array) -> Array:
        vector[lam] += shift @ vector[:d]
        answer = solve_shifted(vector)
        answer[:d] += shift * answer[lam]
        return answer

    return solve
