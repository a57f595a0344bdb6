"""The entry points: pose a problem, prove its optimum and put the answer in the user's terms."""

import math
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from ...problem.checks import Array
from ...problem.distribution import Atoms, Regime
from ...problem.errors import InputError
from ...problem.fit import Fit
from ...problem.path import RadiusPath
from ...problem.problem import Problem
from ...problem.progress import Progress, ProgressCallback
from .. import linear
from .atoms import worst_atoms
from .posing import Posed, pose_decision, pose_model
from .search import minimise


@dataclass(frozen=True, eq=False, kw_only=True)
class WalledFit(Fit):
    """A model on a bounded support. It keeps its worst case, which has no closed form."""

    worst_case: tuple[Regime, Atoms] = field(repr=False)


def solve(problem: Any, solver: str, progress: ProgressCallback | None) -> Any:
    posed = _pose(problem)
    if _wall_is_idle(problem):
        fit = linear.solve(problem.replace(support=None), solver, progress)
        return replace(fit, problem=problem)
    return _best(problem, posed, solver == "cvxpy", progress)


def evaluate(problem: Any, theta: Array, intercept: float) -> Any:
    """The worst case of a given model, order or portfolio, the last at its best threshold."""
    posed = _pose(problem)
    if _wall_is_idle(problem):
        fit = linear.evaluate(problem.replace(support=None), theta, intercept)
        return replace(fit, problem=problem)
    if isinstance(problem, Problem):
        posed, given = posed.with_model(theta, intercept), {"theta": theta, "intercept": intercept}
    elif intercept:
        raise InputError("intercept", f"must be 0: a {type(problem).__name__} has none")
    else:
        posed, given = pose_decision(problem, *problem.read_decision(theta)), {"theta": theta}
    return replace(_best(problem, posed), **given, lower_bound=None, solver=None)


def solve_path(
    problem: Any, radii: Array, solver: str, progress: ProgressCallback | None
) -> RadiusPath[Any]:
    fits: list[Any] = []

    def report(_: object = None) -> None:
        if progress:
            progress(Progress(len(fits), len(radii)))

    for eps in radii:
        fits.append(solve(problem.replace(eps=eps), solver, report))
    critical = _critical_radius(fits, report) if isinstance(problem, Problem) else None
    report()
    return RadiusPath(radii, tuple(fits), critical)


def attained_worst_case(fit: Any) -> tuple[Regime, Atoms | None]:
    problem = fit.problem
    if _wall_is_idle(problem):
        return linear.attained_worst_case(replace(fit, problem=problem.replace(support=None)))
    if fit.value - fit.empirical_loss <= 1e-9 * abs(fit.value):
        masses = np.full(problem.n, 1 / problem.n)
        return Regime.NOTHING_MOVES, Atoms(problem.X, problem.targets, masses, np.arange(problem.n))
    if not hasattr(fit, "worst_case"):
        fit = evaluate(problem, fit.theta, fit.intercept)
    return fit.worst_case


def _pose(problem: Any) -> Posed:
    return pose_model(problem) if isinstance(problem, Problem) else pose_decision(problem)


def _wall_is_idle(problem: Any) -> bool:
    """With no budget no feature moves, and the closed forms for a model apply."""
    return isinstance(problem, Problem) and problem.eps == 0


def _best(
    problem: Any, posed: Posed, textbook: bool = False, progress: ProgressCallback | None = None
) -> Any:
    @cache
    def least_without_budget() -> float:
        return solve(problem.replace(eps=0), "auto", None).lower_bound / posed.loss_unit

    answer = minimise(problem.X, posed.pieces, least_without_budget, textbook, progress)
    theta, intercept = posed.model(answer.decision.w, answer.decision.t)
    results: dict[str, Any] = {
        "lam": answer.decision.lam * posed.loss_unit / posed.cost_unit,
        "value": answer.value * posed.loss_unit,
        "lower_bound": answer.lower_bound * posed.loss_unit,
        "solver": "cvxpy",
        "worst_case": worst_atoms(problem, posed, answer),
    }
    if isinstance(problem, Problem):
        return WalledFit(problem=problem, theta=theta, intercept=intercept, **results)
    threshold = answer.decision.t * posed.score_unit + posed.centre[0]
    return problem.make_fit(answer.decision.w, float(threshold), **results)


def _critical_radius(fits: list[Fit], report: ProgressCallback) -> float | None:
    """Where θ vanishes, to 0.1%, by bisection. None if it does at none of the path's radii."""
    high = min((fit.problem.eps for fit in fits if not fit.theta.any()), default=math.inf)
    if high == math.inf:
        return None
    low = max((fit.problem.eps for fit in fits if fit.problem.eps < high), default=0.0)
    for _ in range(40):
        if high - low <= 1e-3 * high:
            break
        middle = (low + high) / 2
        vanishes = not solve(fits[0].problem.replace(eps=middle), "auto", report).theta.any()
        low, high = (low, middle) if vanishes else (middle, high)
    return high
