"""Solving for a Newton step, in axes that keep the Hessian within reach of floating point.

Forming a Hessian squares the data's condition number, which can bury its weak directions in
rounding. When that threatens, the coefficients' axes turn to the Hessian's own, so that the next
one is formed from columns in which those directions stand alone.
"""

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from ...problem.checks import Array
from .derivatives import Growth

RIDGE = 1e-14
WEAK_PIVOT = 1e-5


class Axes:
    """Derivatives must be taken with this `design`, and with a growth that is `turned`."""

    def __init__(self, design: Array) -> None:
        self.design, self._features = design, design[:, :-1]
        self._basis: Array | None = None

    def turned(self, growth: Growth) -> Growth:
        if (basis := self._basis) is None:
            return growth
        return Growth(growth.value, growth.gradient @ basis, basis.T @ growth.hessian @ basis)

    def step(self, gradient: Array, hessian: Array) -> tuple[Array, float]:
        """−H⁻¹g in the first axes, and g·H⁻¹g. Negative curvature counts as positive."""
        sizes = np.sqrt(np.abs(np.diagonal(hessian)))
        sizes[sizes == 0] = 1.0
        balanced = hessian / np.outer(sizes, sizes) + RIDGE * np.eye(len(sizes))
        try:
            factor = cho_factor(balanced)
            step = -cho_solve(factor, gradient / sizes) / sizes
            is_weak = np.diagonal(factor[0])[:-2].min() < WEAK_PIVOT
        except LinAlgError:
            root = _inverse_root(balanced) / sizes[:, None]
            step, is_weak = -root @ (gradient @ root), True
        promise = float(-gradient @ step)
        if self._basis is not None:
            step[:-2] = self._basis @ step[:-2]
        if is_weak:
            self._turn(_inverse_root(balanced[:-2, :-2]) / sizes[:-2, None])
        return step, promise

    def _turn(self, turn: Array) -> None:
        basis = turn if self._basis is None else self._basis @ turn
        self._basis = basis / np.abs(basis).max(axis=0)
        self.design = np.column_stack([self._features @ self._basis, self.design[:, -1]])


def _inverse_root(matrix: Array) -> Array:
    bends, axes = np.linalg.eigh(matrix)
    return axes / np.sqrt(np.maximum(np.abs(bends), RIDGE))
