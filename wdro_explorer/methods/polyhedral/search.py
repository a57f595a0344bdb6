"""Solving ever larger layouts of the programme until the bounds meet.

With every multiplier shared the programme is tiny, and it is exact if the cost is separable or the
wall does not bind. Otherwise the samples that the adversary uses, or nearly does, get their own.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ...problem.checks import Array
from ...problem.errors import CertificationError, InputError
from ...problem.progress import Progress, ProgressCallback
from . import bounds
from .compiled import borrowed
from .pieces import Decision, Mask, Pieces, Plan
from .programme import ACCURACY, Layout, Programme
from .steepness import has_short_tower

FEW_ENTRIES = 600
"""Up to this many multipliers, giving every sample its own is quicker than choosing."""
MOST_KEPT = 50_000
"""A programme on more data than this takes far longer to solve than to compile, and is not kept."""
MOST_ENTRIES = 3_000_000
FAR = 1e4
"""A wall this many spreads away is first taken as open, since it would spoil the scaling."""
ROUNDS = 8
QUICK = dict.fromkeys(ACCURACY, 1e-8)
"""Tried first on large programmes, where the last digits take half the time."""
SETTINGS: tuple[dict[str, Any], ...] = (
    {},
    {"equilibrate_enable": False, "max_step_fraction": 0.9},
    {"static_regularization_constant": 1e-11, "tol_gap_abs": 1e-13, "tol_feas": 1e-13},
)


class Answer(NamedTuple):
    decision: Decision
    plan: Plan
    value: float
    lower_bound: float


@dataclass
class _Evidence:
    """The best primal and dual points so far, which need not come from the same solve."""

    pieces: Pieces
    least_without_budget: Callable[[], float]
    value: float = math.inf
    lower_bound: float = -math.inf
    decision: Decision = field(init=False)
    plan: Plan = field(init=False)

    def add(self, decision: Decision, plan: Plan) -> None:
        for feasible in bounds.decisions_from(self.pieces, decision):
            if (value := bounds.upper_bound(self.pieces, feasible)) < self.value:
                self.value, self.decision = value, feasible
        for repaired in bounds.plans_from(self.pieces, plan, self.decision):
            self._add_plan(repaired, self.decision)
            if self.value - self.lower_bound <= bounds.tolerance(self.value):
                break

    def _add_plan(self, plan: Plan, feasible: Decision) -> None:
        floor, goal = bounds.floor_of(self.pieces, plan), self.value - bounds.tolerance(self.value)
        lower_bound = floor.at_eps(0.0)
        empirical = self.pieces.levels(feasible.w, feasible.t)
        hope = floor.at_eps(np.where(self.pieces.tolls, -math.inf, empirical).max(axis=1).mean())
        if lower_bound < goal <= hope:  # only then is a second solve worth its time
            lower_bound = floor.at_eps(self.least_without_budget())
        if lower_bound > self.lower_bound:
            self.lower_bound, self.plan = lower_bound, plan

    def proof(self) -> Answer | None:
        """The sparsest form of the best decision whose gap is closed, if there is one."""
        if self.value - self.lower_bound == math.inf:
            return None
        for zero_below in (1e-5, 1e-7, 0.0):
            decision = bounds.feasible_decision(self.pieces, self.decision, zero_below)
            value = bounds.upper_bound(self.pieces, decision)
            allowed = bounds.tolerance(value)
            if value - self.lower_bound <= allowed and value - self.value <= allowed / 10:
                plan = self.plan
                if self.pieces.w_is_free:
                    plan = bounds.completed(self.pieces, plan, decision, allowed)
                return Answer(decision, plan, value, min(self.lower_bound, value))
        return None


def minimise(
    data: Array,
    pieces: Pieces,
    least_without_budget: Callable[[], float],
    textbook: bool = False,
    progress: ProgressCallback | None = None,
) -> Answer:
    """The proven optimum. With `textbook`, every sample has its own multipliers from the start."""
    if data.size > MOST_ENTRIES:
        raise InputError(
            "X", f"has {data.size:,} numbers; the limit for this programme is {MOST_ENTRIES:,}"
        )
    evidence = _Evidence(pieces, least_without_budget)
    attempts = list(_attempts(pieces))
    own = pieces.movable & textbook
    for attempt, (posed, walls, towers, options) in enumerate(attempts):
        for step in range(ROUNDS):
            if progress:
                gap = (evidence.value - evidence.lower_bound) / max(abs(evidence.value), 0.01)
                done, total = attempt * ROUNDS + step, len(attempts) * ROUNDS
                progress(Progress(done, total, gap if math.isfinite(gap) else None))
            walled = walls[0].any() or walls[1].any()
            found = _solve(data, posed, Layout(*walls, own & walled, towers), options)
            if found is None:
                break
            evidence.add(*found)
            if answer := evidence.proof():
                return answer
            wider = _widened(pieces, own, *found) if walled and not pieces.separable else own
            if (wider == own).all():
                break
            own = wider
    raise CertificationError(
        f"the optimum could not be proved: in scaled units it lies between "
        f"{evidence.lower_bound:.9g} and {evidence.value:.9g}"
    )


def _attempts(pieces: Pieces) -> Iterator[tuple[Pieces, tuple[Mask, Mask], bool, dict[str, Any]]]:
    """The budget, the walls that count, the kind of cone and the settings, likeliest first.

    A vast budget would spoil the scaling too, and an ample one mostly has the same answer.
    """
    budgets = sorted({min(pieces.eps, pieces.ample_eps), pieces.eps})
    distances = pieces.legroom.min(axis=0), pieces.headroom.min(axis=0)
    reach = FAR * (1 + pieces.eps) if pieces.eps else 0.0
    near = distances[0] < reach, distances[1] < reach
    finite = np.isfinite(distances[0]), np.isfinite(distances[1])
    towers = has_short_tower(pieces.cost.q)
    for options, walls, cones, eps in product(
        SETTINGS if pieces.X.size < 5000 else (QUICK, *SETTINGS),
        (near,) if np.array_equal(near, finite) else (near, finite),
        (towers,) if pieces.cost.q in (1, 2, math.inf) else (towers, not towers),
        budgets,
    ):
        yield replace(pieces, eps=eps), walls, cones, options


def _solve(
    data: Array, pieces: Pieces, layout: Layout, options: dict[str, Any]
) -> tuple[Decision, Plan] | None:
    entries = layout.own.sum() * pieces.cost.metric.root.size
    if entries * (10 if pieces.cost.metric.is_diagonal else 1) > MOST_ENTRIES:
        raise InputError(
            "support",
            f"binds {layout.own.any(axis=1).sum():,} samples in {pieces.X.shape[1]} features, "
            "which is too large a programme. Use fewer rows, or p=1 with a diagonal sigma",
        )
    recurs = entries == 0 or layout.own.sum() * pieces.X.shape[1] <= FEW_ENTRIES
    if recurs and data.size <= MOST_KEPT and _is_uniform(pieces, layout.own):
        with borrowed(data, pieces, layout) as programme:
            return programme.solve(pieces, **options)
    return Programme(pieces, layout).solve(pieces, ignore_dpp=True, **options)


def _is_uniform(pieces: Pieces, own: Mask) -> bool:
    return not own.any() or bool((own == pieces.movable).all())


def _widened(pieces: Pieces, own: Mask, decision: Decision, plan: Plan) -> Mask:
    """`own`, with the pieces that carry mass and half as many again of those that come closest."""
    if pieces.movable.sum() * pieces.X.shape[1] <= FEW_ENTRIES:
        return pieces.movable
    levels = bounds.worst_levels(pieces, bounds.feasible_decision(pieces, decision, 0.0))
    spent = pieces.cost.distance(plan.moves).sum(axis=0)
    candidates = pieces.movable & (spent >= 1e-7 * spent.sum())  # sharing costs the rest nothing
    slack = np.where(candidates, levels.max(axis=1, keepdims=True) - levels, math.inf)
    used = candidates & ((plan.masses * len(slack) > 1e-3) | (slack < 1e-7))
    if own.any() and not (used & ~own).any():
        return own
    rank = min(int(1.5 * used.sum()) + 10, int(candidates.sum()) - 1)
    return own | used | (slack <= np.partition(slack.ravel(), rank)[rank])
