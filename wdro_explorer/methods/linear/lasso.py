"""The lasso in Gram form, which is each step of Newton's method at q = 1."""

import numpy as np
from numpy.typing import NDArray

from ...problem.checks import Array
from .algebra import inverse_of


def lasso(
    hessian: Array, linear: Array, radius: float, penalised: NDArray[np.bool_], x: Array
) -> Array:
    """Minimise ½xᵀHx + linear·x + radius·‖x[penalised]‖₁ by active sets, starting from `x`.

    Given the signs, the minimum is one linear solve. Walk towards it until a coefficient reaches
    0, and drop that one. On arrival, admit the coefficients whose slope outweighs the radius.
    """
    signs, arrived = np.sign(x) * penalised, not x[penalised].any()
    for _ in range(10 * len(x)):
        if arrived:
            slopes = hessian @ x + linear
            entering = penalised & (signs == 0) & (np.abs(slopes) > radius * (1 + 1e-10))
            if not entering.any() and signs.any():
                break
            signs[entering] = -np.sign(slopes[entering])
        free = np.flatnonzero((signs != 0) | ~penalised)
        goal = np.zeros_like(x)
        if free.size:
            goal[free] = inverse_of(hessian[free][:, free])(-(linear + radius * signs)[free])
        crossing = np.flatnonzero(goal * signs < 0)
        arrived = not crossing.size
        if arrived:
            x = goal
            if not signs.any():
                break
        else:
            lengths = x[crossing] / (x[crossing] - goal[crossing])
            x = x + lengths.min() * (goal - x)
            leaving = crossing[lengths == lengths.min()]
            x[leaving], signs[leaving] = 0.0, 0.0
    return x
