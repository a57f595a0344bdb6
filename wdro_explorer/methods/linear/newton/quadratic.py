"""The small quadratic programme that is one step of Newton's method, solved by DAQP."""

import itertools
from typing import NamedTuple

import daqp
import numpy as np
from scipy.linalg.lapack import dtrtri

from ....problem.checks import Array
from ..algebra import cholesky

SOFT = 8
"""DAQP's mark for a row that may be broken, at a price."""
SETTINGS = {"primal_tol": 1e-11, "eps_prox": 0.0, "eq_reduction": daqp.EQ_REDUCTION_OFF}
SLACKNESS = 1e7
"""DAQP also charges breach² / (2·SLACKNESS), which must be negligible but cannot be 0."""


class Rows(NamedTuple):
    """The conditions normals·step ≤ room. A unit of breach costs `price`, which may be infinite."""

    normals: Array
    room: Array
    price: float

    def fine(self, step: Array) -> float:
        return self.price * float(np.add.reduce(np.maximum(self.normals @ step - self.room, 0.0)))


class Quadratic:
    """Minimises ½ stepᵀ·hessian·step + gradient·step + the price of the rows it breaks."""

    def __init__(self, hessian: Array, gradient: Array, pivots_left: int) -> None:
        self.pivots_left = pivots_left
        # In these coordinates the Hessian is I, so DAQP's tolerances ignore the features' units.
        self.axes = dtrtri(cholesky(hessian))[0]
        self.gradient = gradient @ self.axes

    def solve(self, groups: list[Rows]) -> tuple[Array, list[Array]]:
        """The step, and each group's multipliers."""
        if not groups:
            return self.axes @ -self.gradient, []
        normals, rooms, prices = zip(*groups, strict=True)
        counts = [len(room) for room in rooms]
        price = np.array(prices).repeat(counts)
        model = daqp.Model()
        model.settings = SETTINGS | {"iter_limit": self.pivots_left}
        status, _ = model.setup(
            np.eye(len(self.axes)),
            self.gradient,
            np.concatenate(normals) @ self.axes,
            np.concatenate(rooms),
            sense=(price < np.inf) * np.intc(SOFT),
        )
        if status > 0:
            model.soft_weights(rho_u=np.full(len(price), SLACKNESS), w_u=price)
            step, _, status, details = model.solve()
        if status < 0:
            raise np.linalg.LinAlgError(f"DAQP stopped with status {status}")
        self.pivots_left -= details["iterations"]
        ends = itertools.pairwise(itertools.accumulate(counts, initial=0))
        return self.axes @ step, [details["lam"][start:end] for start, end in ends]
