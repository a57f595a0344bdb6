"""The programme written out for cvxpy: slow, but short enough to check by eye."""

import math
from collections.abc import Iterator
from typing import Any

import cvxpy as cp
import numpy as np

from ...problem.losses import SquaredLoss
from .program import Candidate, Dual, Program

ACCURATE = {"tol_gap_abs": 1e-12, "tol_gap_rel": 1e-12, "tol_feas": 1e-12, "accept_unknown": True}
ATTEMPTS: tuple[dict[str, Any], ...] = (
    ACCURATE,
    ACCURATE | {"max_step_fraction": 0.8, "static_regularization_constant": 1e-11},
    ACCURATE | {"max_step_fraction": 0.5, "equilibrate_enable": False, "max_iter": 400},
)
"""Clarabel's settings, from quick to cautious."""


class Reference:
    name = "cvxpy"

    def __init__(self, program: Program) -> None:
        design, loss = program.design, program.loss
        # Clarabel wants unknowns of order 1: scores for x, and for λ the model's typical size.
        steepness = np.abs(design.mixing.inverse_root).max(axis=0) if design.mixing else 1.0
        scales = np.ones(design.size)
        scales[: design.d] /= np.maximum(design.spreads[: design.d], program.radius * steepness)
        lam_scale = (scales[: design.d] * steepness).max(initial=1e-300)
        scaled, t, scaled_lam = cp.Variable(design.size), cp.Variable(design.n), cp.Variable()
        self.x, lam = cp.multiply(scales, scaled), lam_scale * scaled_lam
        self.link = (design.columns.T * scales) @ scaled + design.offset == t
        self.flipped = None
        w = design.mixing.inverse_root @ self.x[: design.d] if design.mixing else self.x[: design.d]
        constraints = [self.link, _norm(w / lam_scale, program.q) <= scaled_lam]

        if isinstance(loss, SquaredLoss):
            data = cp.norm(t) / math.sqrt(design.n)
            penalty = cp.norm(program.radius * cp.hstack([lam, program.floor]))
        else:
            losses = loss.conic(cp, t)
            if program.has_flips:
                levels = cp.Variable(design.n)
                self.flipped = loss.conic(cp, -t) - program.flip_price * lam <= levels
                constraints += [losses <= levels, self.flipped]
                losses = levels
            data = cp.mean(losses)
            penalty = cp.maximum(program.radius * lam, program.radius * program.floor)
        if program.radius == 0:
            penalty, constraints[1] = 0.0, scaled_lam == 0
        self.problem = cp.Problem(cp.Minimize(design.n * (data + penalty)), constraints)

    def steps(self) -> Iterator[float]:
        for settings in ATTEMPTS:
            try:
                data, chain, inverse = self.problem.get_problem_data(
                    "CLARABEL", solver_opts=settings
                )
                solution = chain.solve_via_data(self.problem, data, solver_opts=dict(settings))
                self.problem.unpack(chain.invert(solution, inverse))
            except (cp.SolverError, ValueError):
                continue
            if self.x.value is not None:
                yield 0.0

    def candidate(self) -> Candidate:
        slopes = self.link.dual_value
        flips = np.zeros_like(slopes) if self.flipped is None else self.flipped.dual_value
        return Candidate(self.x.value, Dual(slopes, flips))


def _norm(w: Any, q: float) -> Any:
    """Power cones keep q exact, where cvxpy by default rounds it to a fraction."""
    return cp.norm(w, q) if q in (1, 2, math.inf) else cp.pnorm(w, q, approx=False)
