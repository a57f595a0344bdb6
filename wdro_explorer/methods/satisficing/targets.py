"""Turning the user's goal into a target loss that some model can meet, and meeting it."""

import math
from dataclasses import dataclass, field

import numpy as np

from ...problem.checks import Array, number
from ...problem.errors import InputError
from ...problem.fit import Fit
from ...problem.losses import EXACT_LOSSES, SquaredLoss
from ...problem.problem import Problem
from ...problem.progress import ProgressCallback, progress_callback
from ...problem.risk import has_closed_form
from ..linear.constant import best_constant
from ..solving import evaluate, solve
from .fragility import fragility_of
from .tangent import Tangent, find_tangent

DEFAULT_TAU = 1.2
HEADROOM = 1e-7
"""A target at the best loss is raised by this share, so that rounding cannot decide the answer."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Satisficing:
    """A model whose expected loss is at most `target` + `fragility` × distance from the data.

    Attributes:
        fragility: The least slope for which that holds of this model, from its closed form.
        lower_bound: No model is less fragile than this.
        radius: Where that line touches the optimal worst-case loss. Infinite if only in the limit.
        best_loss: The least empirical loss of any model, which τ multiplies.
        constant_loss: The least empirical loss of a model with θ = 0.
        fit: The model, judged at the problem's own ε.
    """

    target: float
    fragility: float
    lower_bound: float
    radius: float
    best_loss: float
    constant_loss: float
    fit: Fit = field(repr=False)

    @property
    def theta(self) -> Array:
        return self.fit.theta

    @property
    def intercept(self) -> float:
        return self.fit.intercept


def satisfice(
    problem: Problem,
    tau: float | None = None,
    *,
    target: float | None = None,
    slack: float | None = None,
    solver: str = "auto",
    progress: ProgressCallback | None = None,
) -> Satisficing:
    """The least fragile model that meets a target loss. The problem's ε plays no part.

    Give the target in one of three ways. The default is τ = 1.2.

    Args:
        tau: As a multiple, at least 1, of the best empirical loss, which must not be 0.
        target: As an expected loss.
        slack: As a share of the way from the best empirical loss (0) to a constant model's (1).
    """
    _require_closed_form(problem)
    progress = progress_callback(progress)
    argument, amount = _read_goal(tau=tau, target=target, slack=slack)
    ordinary = solve(problem.replace(eps=0), solver=solver)
    # Free flips raise the worst case above the empirical loss even at ε = 0.
    best = ordinary if problem.kappa else solve(problem.replace(eps=0, kappa=math.inf))
    constant = evaluate(ordinary.problem, np.zeros(problem.d), best_constant(best.problem))
    best_loss, constant_loss = best.empirical_loss, constant.empirical_loss
    is_perfect = best.lower_bound <= 1e-14 * constant_loss
    if argument == "tau" and is_perfect:
        raise InputError(
            "tau",
            "means nothing here, because the best empirical loss is 0. Give slack, or an absolute "
            f"target such as {constant_loss / 10:.2g}",
        )
    goal = {
        "tau": amount * best_loss,
        "target": amount,
        "slack": best_loss + amount * max(constant_loss - best_loss, 0.0),
    }[argument]
    _require_reachable(argument, goal, ordinary, None if is_perfect else best_loss)

    has_no_room = isinstance(problem.loss, SquaredLoss) and not is_perfect and goal <= best_loss
    if has_no_room and fragility_of(constant, goal) == math.inf:
        # A squared loss grows like √ε, which no line through the best loss can stay above.
        tangent = Tangent(best_loss, ordinary, math.inf, lower_bound=math.inf, radius=0.0)
    else:
        headroom = HEADROOM * (constant_loss if is_perfect else best_loss)
        goal = max(goal, ordinary.value + headroom)
        tangent = find_tangent(ordinary, constant, goal, solver, progress)
    return Satisficing(
        target=tangent.target,
        fragility=tangent.fragility,
        lower_bound=min(tangent.lower_bound, tangent.fragility),
        radius=tangent.radius,
        best_loss=best_loss,
        constant_loss=constant_loss,
        fit=evaluate(problem, tangent.model.theta, tangent.model.intercept),
    )


def _require_closed_form(problem: Problem) -> None:
    if not (isinstance(problem, Problem) and has_closed_form(problem)):
        raise InputError(
            "problem",
            f"must be a Problem with one of the losses {', '.join(EXACT_LOSSES)}, "
            "its default power and no support",
        )


def _read_goal(**ways: float | None) -> tuple[str, float]:
    given = [name for name, amount in ways.items() if amount is not None]
    if not given:
        return "tau", DEFAULT_TAU
    argument, *others = given
    if others:
        raise InputError(argument, f"cannot be given with {others[0]}: each sets the target")
    amount = number(argument, ways[argument], -math.inf, ends="()")
    least = 1 if argument == "tau" else 0
    if amount < least and argument != "target":
        raise InputError(
            argument,
            f"of {amount:g} is below the best empirical loss; {least} or more is reachable",
        )
    return argument, amount


def _require_reachable(argument: str, goal: float, ordinary: Fit, best_loss: float | None) -> None:
    assert ordinary.lower_bound is not None
    within_tolerance = goal >= ordinary.lower_bound * (1 - 1e-12) and not ordinary.no_minimiser
    if goal > ordinary.value or within_tolerance:
        return
    least = _rounded_up(ordinary.value)
    as_tau = f" (tau = {_rounded_up(ordinary.value / best_loss)})" if best_loss else ""
    raise InputError(
        argument,
        f"asks for a loss of {goal:.6g}, which no model can promise. "
        f"Any target from {least}{as_tau} up is reachable",
    )


def _rounded_up(value: float) -> str:
    """Six digits that are not below `value`, so that the advice works when typed back in."""
    return f"{value * (1 + 1e-5):.6g}"
