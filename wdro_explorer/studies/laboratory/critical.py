"""Critical points, the most that can be promised for a non-convex loss, and nearness to one."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq, minimize_scalar, root

from ...methods.smoothing.objective import Objective, read_beta
from ...problem.checks import Array, finite_array, number
from ...problem.errors import InputError
from ...problem.kinds import require_kind
from .slices import read_span

BETAS = (0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.003, 0.001, 0.0)
THETA_REACH, LOG_LAM_REACH = np.array([-0.01, 0.01]), np.array([-0.3, 0.3])
"""How far θ and log λ are searched from a critical point that sits on a kink."""


class CriticalPoint(NamedTuple):
    """`kind` is "minimum", or "saddle" for a maximum in θ. At `beta` = 0 it is a point of F."""

    beta: float
    theta: float
    lam: float
    value: float
    kind: str


def critical_points(
    objective: Objective, span: tuple[float, float], betas: ArrayLike = BETAS
) -> list[CriticalPoint]:
    """The critical points of F^β in (θ, λ), with θ inside `span`, for each β.

    F^β is convex in λ, so they are the turning points of its minimum over the feasible λ. Two that
    lie within 1/40 of the span of each other can be missed.
    """
    require_kind("objective", objective, Objective)
    problem = objective.problem
    if problem.d != 1 or problem.fit_intercept:
        raise InputError("problem", "must have one feature and fit_intercept=False")
    grid = np.linspace(*read_span(span), 41)
    levels = [beta and read_beta(beta) for beta in finite_array("betas", betas).ravel().tolist()]
    return [point for beta in levels for point in _turning_points(objective, grid, beta)]


def follow_critical_point(objective: Objective, near: CriticalPoint, beta: float) -> CriticalPoint:
    """Where a critical point inside the feasible set goes when β changes a little, to `beta`."""

    def at(theta: float, log_lam: float) -> tuple[float, Array]:
        vector = objective.space.pack(np.array([theta]), 0.0, math.exp(log_lam))
        return objective.smoothed_at(vector, beta) if beta else objective.exact_at(vector)

    def best_log_lam(theta: float) -> float:
        return brentq(lambda log_lam: at(theta, log_lam)[1][-1], *(start[1] + LOG_LAM_REACH))

    start = near.theta, math.log(near.lam)
    found = root(lambda place: at(*place)[1][[0, -1]], start, tol=1e-12, options={"maxfev": 30})
    theta, log_lam = found.x
    if not np.abs(found.fun).max() < 1e-9:  # at a kink the slope changes sign without being 0
        theta = brentq(
            lambda t: at(t, best_log_lam(t))[1][0], *(start[0] + THETA_REACH), xtol=1e-10
        )
        log_lam = best_log_lam(theta)
    return CriticalPoint(beta, float(theta), math.exp(log_lam), at(theta, log_lam)[0], near.kind)


def least_over_lam(objective: Objective, thetas: Array, beta: float) -> Array:
    """F^β, or F at `beta` = 0, at each θ with its best feasible λ."""
    return np.array([_profile(objective, theta, beta)[0] for theta in thetas])


def moreau_gradient(objective: Objective, point: Any, tau: float) -> float:
    """‖∇φ_{1/τ}‖ = τ‖point − prox‖, Proposition 2.5's measure of how far from critical a point is.

    Distances are those of the algorithms: in Σ^-½θ, the centred intercept and λ. `tau` must exceed
    the curvature of the loss in θ, or the proximal point need not be unique.
    """
    require_kind("objective", objective, Objective)
    centre, tau = objective.space.read(point), number("tau", tau, 0, ends="()")

    def anchored(vector: Array) -> tuple[float, Array]:
        (value, gradient), away = objective.exact_at(vector), vector - centre
        return value + tau / 2 * float(away @ away), gradient + tau * away

    return tau * float(np.linalg.norm(objective.feasible.minimise(anchored, centre) - centre))


def _turning_points(objective: Objective, grid: Array, beta: float) -> list[CriticalPoint]:
    rises = np.diff(least_over_lam(objective, grid, beta)) > 0
    found = []
    for index in np.flatnonzero(rises[:-1] != rises[1:]):
        sign = 1 if rises[index + 1] else -1
        theta = minimize_scalar(
            lambda theta, sign: sign * _profile(objective, theta, beta)[0],
            bounds=(grid[index], grid[index + 2]),
            args=(sign,),
            options={"xatol": 1e-5 * (grid[-1] - grid[0])},
        ).x
        value, lam = _profile(objective, theta, beta)
        kind = "minimum" if sign > 0 else "saddle"
        found.append(CriticalPoint(beta, float(theta), lam, value, kind))
    return found


def _profile(objective: Objective, theta: float, beta: float) -> tuple[float, float]:
    """The least F^β over λ at this θ, and that λ."""
    vector, feasible = objective.space.pack(np.array([theta]), 0.0, 0.0), objective.feasible

    def at(log_lam: float) -> float:
        vector[-1] = math.exp(log_lam)
        return (objective.smoothed_at(vector, beta) if beta else objective.exact_at(vector))[0]

    least = float(feasible.least_lam(vector[0] ** 2))
    bounds = math.log(least), math.log(max(feasible.lam_max, least))
    best = minimize_scalar(at, bounds=bounds, options={"xatol": 1e-3 if beta > 0.01 else 1e-5})
    return float(best.fun), math.exp(best.x)
