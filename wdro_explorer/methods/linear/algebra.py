"""Gram matrices and Cholesky factors, which is where the solvers spend their time."""

import math
from collections.abc import Callable, Iterable

import numpy as np
from scipy.linalg import qr
from scipy.linalg.blas import dtrsv
from scipy.linalg.lapack import dormqr, dpotrf

from ...problem.checks import Array

Solve = Callable[[Array], Array]

BLOCK_ENTRIES = 2**17
"""Samples are taken in blocks of about this many numbers, which stay in the processor's cache."""


def blocks(n: int, d: int) -> list[slice]:
    length = max(BLOCK_ENTRIES // (d + 1), 8 * d)
    return [slice(start, start + length) for start in range(0, n, length)]


def rms(values: Array) -> float:
    return math.sqrt(values @ values / len(values))


def gram(columns: Array, weights: Array | None = None) -> Array:
    """The sum over samples of weightᵢ aᵢaᵢᵀ."""
    if weights is None:
        return columns @ columns.T
    roots = np.sqrt(weights)
    first, *others = blocks(len(weights), len(columns))
    total = gram(columns[:, first] * roots[first])
    for block in others:
        total += gram(columns[:, block] * roots[block])
    return total


def triangle(parts: Iterable[Array]) -> Array:
    """The R with RᵀR = CCᵀ, by QR, for a C that comes a few columns at a time."""
    stacked = np.vstack([np.linalg.qr(part.T, mode="r") for part in parts])
    return np.asarray(np.linalg.qr(stacked, mode="r"))


def well_conditioned_factor(matrix: Array) -> Array | None:
    """The Cholesky factor, unless some column is so nearly a mix of the others that digits go."""
    upper, failed = dpotrf(matrix.T)
    keeps_digits = not failed and (upper.diagonal() ** 2 > 1e-6 * matrix.diagonal()).all()
    return upper.T if keeps_digits else None


def cholesky(matrix: Array) -> Array:
    """The upper factor of a semidefinite matrix, of which the lower half is read.

    Its diagonal is raised, in place, just enough for the factor to exist.
    """
    diagonal = diagonal_of(matrix)
    for ridge in (1e-15, 1e-13, 1e-10):
        diagonal *= 1 + ridge
        upper, failed = dpotrf(matrix.T)
        if not failed:
            return upper
        diagonal[diagonal == 0] = 1.0
    raise np.linalg.LinAlgError("the Newton matrix is not positive definite")


def diagonal_of(matrix: Array) -> Array:
    """A view that can be written to."""
    return np.einsum("ii->i", matrix)


def inverse_of(matrix: Array) -> Solve:
    return inverse_of_factor(cholesky(matrix))


def inverse_of_factor(upper: Array) -> Solve:
    """Multiplication by the inverse of RᵀR, for an upper triangular R."""
    upper = np.asfortranarray(upper)
    return lambda vector: dtrsv(upper, dtrsv(upper, vector, trans=1))


def inverse_of_wide(diagonal: Array, columns: Array) -> Solve:
    """The inverse of diag(diagonal) + CCᵀ for a C with m columns and many rows, in time rows × m².

    Scale the diagonal to 1 and factor C = QR. In Q's coordinates the matrix is I + RRᵀ on the
    first m and I on the rest. Unlike Woodbury's identity this survives a diagonal that all but
    vanishes, provided that the largest rows come first.
    """
    m, sizes = columns.shape[1], np.vecdot(columns, columns)
    scales = (diagonal + 1e-16 * sizes) ** -0.5
    order = np.argsort(-sizes * scales**2)
    scales = scales[order]
    scaled = columns[order] * scales[:, None]
    reflectors, upper, _ = qr(scaled, mode="raw", pivoting=True, check_finite=False)
    solve_top = inverse_of(np.eye(m) + gram(upper))

    def solve(vector: Array) -> Array:
        rotated = dormqr("L", "T", *reflectors, vector[order] * scales, 1)[0]
        rotated[:m] = solve_top(rotated[:m])
        answer = np.empty_like(vector)
        answer[order] = dormqr("L", "N", *reflectors, rotated, 1)[0] * scales
        return answer

    return solve
