"""The programme written out for cvxpy: slow, but short enough to check by eye."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import clarabel
import cvxpy as cp
import numpy as np
from cvxpy.reductions.solvers.conic_solvers.clarabel_conif import CLARABEL, dims_to_solver_cones
from scipy.sparse import csc_array

from ...problem.checks import Array
from ...problem.losses import SquaredLoss
from .program import Candidate, Dual, Program

ACCURATE = {"tol_gap_abs": 1e-12, "tol_gap_rel": 1e-12, "tol_feas": 1e-12, "accept_unknown": True}
PATIENT = {"min_switch_step_length": 1e-3, "min_terminate_step_length": 1e-7, "max_iter": 500}
ATTEMPTS: tuple[dict[str, Any], ...] = (
    ACCURATE,
    ACCURATE | PATIENT | {"max_step_fraction": 0.9},
    ACCURATE | PATIENT | {"max_step_fraction": 0.7, "static_regularization_constant": 1e-12},
)
"""Clarabel's settings, from quick to cautious."""


class Reference:
    name = "cvxpy"

    def __init__(self, program: Program, tick: Callable[[], None]) -> None:
        """`tick` is called at each of Clarabel's iterations, and may raise to stop it."""
        design, self.tick = program.design, tick
        scales, lam_scale = _typical_sizes(program)
        scaled, t, scaled_lam = cp.Variable(design.size), cp.Variable(design.n), cp.Variable()
        self.model, lam = cp.multiply(scales, scaled), lam_scale * scaled_lam
        self.link = (design.columns.T * scales) @ scaled + design.offset == t
        self.constraints, self.flipped = [self.link], None
        objective = self._data_term(program, t, lam)
        if program.radius:
            w = self.model[: design.d]
            w = design.mixing.inverse_root @ w if design.mixing else w
            self.constraints.append(_norm(w / lam_scale, program.q) <= scaled_lam)
            objective += _penalty(program, lam)
        # Summing over the samples, not averaging, makes the multipliers the slopes themselves.
        self.problem = cp.Problem(cp.Minimize(design.n * objective), self.constraints)

    @property
    def x(self) -> Array:
        return np.asarray(self.model.value)

    def _data_term(self, program: Program, t: Any, lam: Any) -> Any:
        loss = program.loss
        if isinstance(loss, SquaredLoss):
            return cp.norm(t) / math.sqrt(t.size)
        if not program.has_flips:
            return cp.mean(loss.conic(cp, t))
        levels = cp.Variable(t.size)
        self.flipped = loss.conic(cp, -t) - program.flip_price * lam <= levels
        self.constraints += [loss.conic(cp, t) <= levels, self.flipped]
        return cp.mean(levels)

    def steps(self) -> Iterator[float]:
        """These are the three steps of `solve`, without its warnings: the referee is the judge."""
        for settings in ATTEMPTS:
            data, chain, inverse = self.problem.get_problem_data("CLARABEL", solver_opts=settings)
            solution = _run_clarabel(data, settings, self.tick)
            try:
                self.problem.unpack(chain.invert(solution, inverse))
            except ValueError:  # it ended without a point
                continue
            if self.model.value is not None:
                yield 0.0

    def candidate(self) -> Candidate:
        slopes = self.link.dual_value
        flips = np.zeros_like(slopes) if self.flipped is None else self.flipped.dual_value
        return Candidate(self.x, Dual(slopes, flips))


def _run_clarabel(data: dict[str, Any], settings: dict[str, Any], tick: Callable[[], None]) -> Any:
    """cvxpy would make this call, but offers no way to interrupt it."""
    solver = clarabel.DefaultSolver(
        csc_array((data["c"].size,) * 2),
        data["c"],
        data["A"],
        data["b"],
        dims_to_solver_cones(data["dims"]),
        CLARABEL.parse_solver_opts(False, settings),
    )
    raised: list[BaseException] = []

    def should_stop(_: object) -> bool:
        try:
            tick()
        except BaseException as error:  # Clarabel would print it and carry on
            raised.append(error)
        return bool(raised)

    solver.set_termination_callback(should_stop)
    solution = solver.solve()
    if raised:
        raise raised[0]
    return solution


def _typical_sizes(program: Program) -> tuple[Array, float]:
    """Of x and of λ, because Clarabel wants unknowns of order 1."""
    design = program.design
    steepness = np.abs(design.mixing.inverse_root).max(axis=0) if design.mixing else 1.0
    scales = np.ones(design.size)
    scales[: design.d] /= np.maximum(design.spreads[: design.d], program.radius * steepness)
    return scales, (scales[: design.d] * steepness).max(initial=1e-300)


def _penalty(program: Program, lam: Any) -> Any:
    legs = program.radius * cp.hstack([lam, program.floor])
    return cp.norm(legs) if program.power == 2 else cp.max(legs)


def _norm(w: Any, q: float) -> Any:
    """Power cones keep q exact, where cvxpy by default rounds it to a fraction."""
    return cp.norm(w, q) if q in (1, 2, math.inf) else cp.pnorm(w, q, approx=False)
