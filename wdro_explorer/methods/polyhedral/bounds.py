"""True bounds from a solver's approximate answer: each point is made feasible, then valued."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...problem.checks import Array
from ...problem.cost import p_norm
from .pieces import Decision, Pieces, Plan

GAP = 1e-6
ROUNDING = 1e-13
"""A slope in w this small counts as 0. When every atom is at the wall, no move can cancel it."""


def tolerance(value: float) -> float:
    """The gap allowed, in units where the loss varies by about 1 over the data."""
    return GAP * max(abs(value), 0.01)


def feasible_decision(pieces: Pieces, decision: Decision, zero_below: float) -> Decision:
    """The decision put inside its set, small entries of w zeroed, and a λ that is large enough."""
    w, t, lam, relief = decision
    if pieces.w is not None:
        w = pieces.w
    elif pieces.on_simplex:
        w = np.where(w > zero_below, w, 0.0)
        w /= w.sum()
    else:
        w = np.where(np.abs(w) > zero_below, w, 0.0)
    relief = np.where(np.isfinite(pieces.room(relief)) & w.any(), relief, 0.0)
    unrelieved = (np.outer(pieces.slopes, w) - relief)[pieces.offered]
    steepest = p_norm(pieces.cost.metric.over_root(unrelieved), pieces.cost.q).max()
    lam = max(lam if pieces.toll else 0.0, pieces.least_lam, float(steepest))
    return Decision(w, t if pieces.t is None else pieces.t, lam, relief)


def decisions_from(pieces: Pieces, decision: Decision) -> Iterator[Decision]:
    """Feasible forms of a solver's decision."""
    yield feasible_decision(pieces, decision, 0.0)
    if pieces.eps > pieces.ample_eps:  # it magnifies any excess in λ, so try for the very least
        for zero_below in (0.0, 1e-7):
            least = feasible_decision(pieces, decision._replace(lam=0.0), zero_below)
            whole = np.broadcast_to(np.outer(pieces.slopes, least.w), least.relief.shape)
            yield from (
                least,
                feasible_decision(pieces, least._replace(lam=0.0, relief=whole), 0.0),
            )


def worst_levels(pieces: Pieces, decision: Decision) -> Array:
    """For each sample and piece, a bound on the most that loss − λ·cost can be inside the wall."""
    w, t, lam, relief = decision
    room = np.where(relief != 0, pieces.room(relief), 0.0)
    return pieces.levels(w, t) + (np.abs(relief) * room).sum(axis=2) - lam * pieces.tolls


def upper_bound(pieces: Pieces, decision: Decision) -> float:
    """No distribution in the ball costs this feasible decision more."""
    return pieces.eps * decision.lam + float(worst_levels(pieces, decision).max(axis=1).mean())


def feasible_plan(pieces: Pieces, plan: Plan, decision: Decision) -> Plan:
    """The plan with exact marginals, inside the wall, within budget and indifferent to t."""
    plan = _inside_wall(pieces, plan)
    spent = pieces.spending(plan)
    if spent > pieces.eps:
        kept, levels = pieces.eps / spent, pieces.levels(decision.w, decision.t)
        unflipped = _withdraw(pieces, plan, np.where(pieces.tolls, 1 - kept, 0.0), levels)
        plan = Plan(unflipped.masses, kept * plan.moves)
    return _balance(pieces, plan)


def plans_from(pieces: Pieces, plan: Plan, decision: Decision) -> Iterator[Plan]:
    """Repairs of a solver's plan that `floor_of` can value, the cheapest to make first."""
    yield (feasible := feasible_plan(pieces, plan, decision))
    if not pieces.w_is_free:  # spend what is left of a vast budget through the open sides
        outward = np.where(np.isinf(pieces.room(feasible.moves)), feasible.moves, 0.0)
        if (price := pieces.cost.distance(outward).sum()) > 0:
            further = (pieces.eps - pieces.spending(feasible)) / price * outward
            yield Plan(feasible.masses, feasible.moves + further)
    else:  # cutting back to the budget tilts a plan, and its floor may overspend
        yield (plan := _balance(pieces, _inside_wall(pieces, plan)))
        for _ in range(2):
            yield (plan := _balance(pieces, _inside_wall(pieces, _levelled(pieces, plan))))


class Floor(NamedTuple):
    """No decision beats `value` at a budget of which the share `excess` lies beyond ε."""

    value: float
    excess: float = 0.0

    def at_eps(self, without_budget: float) -> float:
        """The bound at ε, given one at 0: the optimal value is concave, so above the chord."""
        return self.value - self.excess * (self.value - without_budget)


def floor_of(pieces: Pieces, plan: Plan) -> Floor:
    """The best that any decision does against this plan, whose loss is affine in it.

    For a free w the plan must first be made indifferent to w, which may overspend a little.
    """
    masses, moves = plan
    constant = float((masses * (pieces.offsets + pieces.t_slopes * (pieces.t or 0.0))).sum())
    gradient = _gradient(pieces, plan)
    if not pieces.w_is_free:
        least = gradient.min() if pieces.w is None else gradient @ pieces.w
        spare = pieces.eps - pieces.spending(plan)
        return Floor(constant + float(least) + pieces.least_lam * spare)
    correction = _cancel(pieces, plan, gradient)
    if correction is None:
        return Floor(0.0)  # a model's loss is never negative
    spent = pieces.spending(Plan(masses, moves + correction))
    if spent <= pieces.eps:
        return Floor(constant + pieces.least_lam * (pieces.eps - spent))
    return Floor(constant, 1 - pieces.eps / spent)


def completed(pieces: Pieces, plan: Plan, decision: Decision, allowed: float) -> Plan:
    """The plan made feasible, with any moves that `floor_of` counted on and its loss needs."""
    gradient = _gradient(pieces, plan)
    if (
        gradient @ decision.w < -allowed
        and (further := _cancel(pieces, plan, gradient)) is not None
    ):
        plan = Plan(plan.masses, plan.moves + further)
    return feasible_plan(pieces, plan, decision)


def _levelled(pieces: Pieces, plan: Plan) -> Plan:
    """The plan made indifferent to w by shifting each sample's mass among its pieces.

    Unlike further moves this needs no room and hardly any budget, which matters when all atoms are
    at the wall or ε is as small as the solver's error. It is the least relative shift that keeps
    the flipped mass and the slope in t. Atoms stay where they are, and slivers keep their moves.
    """
    masses, shape = plan.masses, plan.masses.shape
    kept = [pieces.flips, np.broadcast_to(pieces.t_slopes * (pieces.t is None), shape)]
    steps = plan.moves / np.where(len(masses) * masses > 1e-6, masses, np.inf)[..., None]
    effects = np.dstack([pieces.slopes[:, None] * (pieces.X[:, None] + steps), *kept])
    effects -= len(masses) * (masses[..., None] * effects).sum(axis=1, keepdims=True)
    roots = np.sqrt(masses)
    system = (roots[..., None] * effects).reshape(masses.size, -1).T
    shifts = np.linalg.lstsq(system, np.append(-_gradient(pieces, plan), [0, 0]))[0]
    gained = np.maximum(roots * shifts.reshape(shape), (1e-9 - 1) * masses)
    return Plan(masses + gained, plan.moves + gained[..., None] * steps)


def _inside_wall(pieces: Pieces, plan: Plan) -> Plan:
    masses = plan.masses / (len(pieces.X) * plan.masses.sum(axis=1, keepdims=True))
    limit = np.maximum(masses, 1e-300)[..., None] * pieces.room(plan.moves)
    return Plan(masses, np.clip(plan.moves, -limit, limit))


def _gradient(pieces: Pieces, plan: Plan) -> Array:
    """The slope of the plan's expected loss in w."""
    return plan.masses @ pieces.slopes @ pieces.X + pieces.slopes @ plan.moves.sum(axis=0)


def _withdraw(pieces: Pieces, plan: Plan, shares: Array, merit: Array) -> Plan:
    """Bring `shares` of each mass home, onto the sample's toll-free piece of the highest merit."""
    home = np.where(pieces.offered & (pieces.tolls == 0), merit, -math.inf).argmax(axis=1)
    masses = plan.masses * (1 - shares)
    masses[np.arange(len(home)), home] += (plan.masses * shares).sum(axis=1)
    return Plan(masses, plan.moves * (1 - shares)[..., None])


def _balance(pieces: Pieces, plan: Plan) -> Plan:
    """Shift just enough mass between pieces that the expected loss does not depend on t."""
    drift = plan.masses.sum(axis=0) @ pieces.t_slopes
    if drift == 0 or not pieces.t_is_free:
        return plan
    against = np.broadcast_to(-np.sign(drift) * pieces.t_slopes, plan.masses.shape)
    offending = (against < 0).astype(float)
    overshoot = _withdraw(pieces, plan, offending, against).masses.sum(axis=0) @ pieces.t_slopes
    return _withdraw(pieces, plan, offending * drift / (drift - overshoot), against)


def _cancel(pieces: Pieces, plan: Plan, gradient: Array) -> Array | None:
    """Further moves inside the wall that cancel `gradient`, or None if there is no room."""
    ways = -np.sign(np.outer(pieces.slopes, gradient))
    masses = plan.masses[..., None]
    left = np.maximum(masses, 1e-300) * pieces.room(ways) - ways * plan.moves
    usable = np.clip(left, 0.0, masses + np.abs(plan.moves) + np.abs(gradient))
    usable *= pieces.movable[..., None]
    capacity = np.abs(pieces.slopes) @ usable.sum(axis=0)
    if (np.abs(gradient) > capacity + ROUNDING).any():
        return None
    return ways * usable * np.minimum(np.abs(gradient) / np.maximum(capacity, 1e-300), 1.0)
