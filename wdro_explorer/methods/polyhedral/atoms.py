"""From a dual plan to atoms that are fit to draw.

An interior-point solver leaves a trace of mass on every piece and stops just short of every wall.
Here the traces are swept up, atoms are put exactly on the wall or exactly at home, and the budget
is then met again. The certifier checks the result afresh.
"""

from typing import Any

import numpy as np
from scipy.optimize import brentq

from ...problem.checks import Array
from ...problem.distribution import Atoms, Regime
from .bounds import tolerance
from .pieces import Mask, Pieces, Plan
from .posing import Posed
from .search import Answer

DUST = 1e-4
"""The share of a sample's mass below which an atom must matter to the loss to be kept."""
SNAP = 1e-5


def worst_atoms(problem: Any, posed: Posed, answer: Answer) -> tuple[Regime, Atoms]:
    """The regime and the atoms. Where mass must escape, a sliver far away stands for it."""
    pieces = posed.pieces
    plan, escapes = _swept(pieces, answer)
    sources, kinds = np.nonzero(plan.masses)
    weight = plan.masses[sources, kinds]
    steps = plan.moves[sources, kinds] / weight[:, None]
    targets = None if posed.targets is None else posed.targets[sources, kinds]
    for snap in (SNAP, 1e-15):  # under a lopsided Σ, even a slight step can be dear to change
        atoms = Atoms(_placed(problem, posed, sources, steps, snap), targets, weight, sources)
        if _spending(problem, atoms) <= problem.eps * (1 + 10 * SNAP):
            break
    atoms = _within_budget(problem, atoms)
    if pieces.least_lam and answer.decision.lam <= pieces.least_lam * (1 + SNAP):
        spare = problem.eps - _spending(problem, atoms)
        if spare > 1e-7 * problem.eps:
            shifts = np.sign(pieces.slopes[kinds]) * spare / problem.kappa
            atoms = atoms._replace(targets=atoms.targets - shifts)
    moved = pieces.least_lam or (atoms.features != problem.X[sources]).any()
    regime = Regime.ATTAINED if moved or not pieces.flips.any() else Regime.FLIPS_ONLY
    return Regime.NOT_ATTAINED if escapes else regime, _merged(atoms)


def _swept(pieces: Pieces, answer: Answer) -> tuple[Plan, bool]:
    """The plan without its dust, and whether a sliver in it stands for mass that escapes."""
    n, w = len(pieces.X), answer.decision.w
    masses, moves = answer.plan.masses.copy(), answer.plan.moves.copy()
    if pieces.cost.metric.is_diagonal or not w.any():
        moves[..., w == 0] = 0.0  # they would cost budget and change no loss
    solid = masses * n >= DUST
    negligible = tolerance(answer.value)
    levels = pieces.levels(w, answer.decision.t) - answer.decision.lam * pieces.tolls
    shortfall = np.where(pieces.offered, levels.max(axis=1, keepdims=True) - levels, 0.0)
    slivers = []
    for k in np.flatnonzero(pieces.slopes).tolist():
        outward = np.where(np.isinf(pieces.room(moves[:, [k]])[:, 0]), moves[:, k], 0.0)
        # A light atom that a distant wall stops is real, and splitting its move would waste budget.
        walled = np.abs(pieces.slopes[k] * (moves[:, k] - outward)) @ np.abs(w) > negligible
        light = ~solid[:, k] & ~walled
        outward = outward[light]
        total = outward.sum(axis=0)
        if _hand_over(pieces, Plan(masses, moves), solid, k, total):
            moves[light, k] -= outward
        elif pieces.slopes[k] * total @ w > negligible and _is_open(pieces, total):
            moves[light, k] -= outward
            slivers.append((k, total))
    added = pieces.slopes * (moves @ w) + masses * (answer.decision.lam * pieces.tolls - shortfall)
    worth = np.maximum(added, 0.0)
    worth[solid] = np.inf
    order = np.argsort(worth, axis=None)
    masses.flat[order[np.cumsum(worth.flat[order]) <= 3 * negligible]] = 0.0
    for k, total in slivers:
        anchor = np.where(pieces.offered[:, k], levels[:, k], -np.inf).argmax()
        masses[anchor, k] += min(negligible / (1 + shortfall[anchor, k]), DUST / n)
        moves[anchor, k] += total
    return Plan(masses / (n * masses.sum(axis=1, keepdims=True)), moves), bool(slivers)


def _is_open(pieces: Pieces, move: Array) -> bool:
    return bool(np.isinf(np.where(move > 0, pieces.upper, pieces.lower)[move != 0]).all())


def _hand_over(pieces: Pieces, plan: Plan, solid: Mask, k: int, total: Array) -> bool:
    """Give a massless move on piece k to solid atoms that are just as steep, if there are any."""
    for other in sorted(range(len(pieces.slopes)), key=lambda other: other != k):
        ratio = pieces.slopes[other] / pieces.slopes[k]
        if abs(ratio) == 1 and solid[:, other].any() and _is_open(pieces, ratio * total):
            shares = plan.masses[:, other] * solid[:, other]
            plan.moves[:, other] += np.outer(shares / shares.sum(), ratio * total)
            return True
    return False


def _placed(problem: Any, posed: Posed, sources: Any, steps: Array, snap: float) -> Array:
    """The atoms' features in the user's units, given their scaled steps from home."""
    pieces, box = posed.pieces, problem.support
    slight = snap * min(pieces.eps, 1.0, np.abs(steps).max()) / 10
    features = problem.X[sources] + np.where(np.abs(steps) > slight, steps, 0.0) * posed.spread
    if box is None:
        return features
    features = np.where(steps > pieces.headroom[sources] * (1 - snap), box.upper, features)
    return np.where(-steps > pieces.legroom[sources] * (1 - snap), box.lower, features)


def _spending(problem: Any, atoms: Atoms) -> float:
    features, targets, weight, sources = atoms
    return float(weight @ problem.transport_costs(features, targets, sources))


def _within_budget(problem: Any, atoms: Atoms) -> Atoms:
    """Take back what tidying overspent, from moves that end short of the wall and from splits."""
    features, targets, weight, sources = atoms
    costs = problem.transport_costs(features, targets, sources)
    if weight @ costs <= problem.eps * (1 + 1e-12):
        return atoms
    steps = features - problem.X[sources]
    loose = steps if problem.support is None else steps * ~problem.support.touches(features)

    def eased(share: float, slack: Array) -> Atoms:
        masses = weight * (1 - share * (costs > 0) * costs / (costs + problem.eps))
        masses /= problem.n * np.bincount(sources, masses)[sources]
        return Atoms(features - share * slack, targets, masses, sources)

    def excess(share: float, slack: Array) -> float:
        return _spending(problem, eased(share, slack)) - problem.eps

    for slack, most in ((loose, 0.01), (steps, 1.0)):
        if excess(most, slack) <= 0 < excess(0.0, slack):
            return eased(brentq(excess, 0, most, (slack,), xtol=1e-14), slack)
    return atoms


def _merged(atoms: Atoms) -> Atoms:
    """Join the parts of a sample that ended at the same point."""
    features, targets, weight, sources = atoms
    points = np.column_stack([sources, features, sources if targets is None else targets])
    _, first, group = np.unique(points, axis=0, return_index=True, return_inverse=True)
    targets = None if targets is None else targets[first]
    return Atoms(features[first], targets, np.bincount(group, weight).astype(float), sources[first])
