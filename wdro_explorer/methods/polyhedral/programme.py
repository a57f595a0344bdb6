"""The convex programme of Mohajerin Esfahani and Kuhn (2018), for a box Cξ ≤ h:

    minimise ελ + mean sᵢ
    subject to  pieceᵢₖ(ξᵢ) + gᵢₖ·(h − Cξᵢ) ≤ sᵢ,   ‖aₖ − Cᵀgᵢₖ‖_* ≤ λ,   gᵢₖ ≥ 0.

Its size lies in the multipliers g, so a `Layout` says which samples get their own. The others share
one per piece. Sharing only restricts the minimisation, so every layout gives an upper bound.
"""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import cvxpy as cp
import numpy as np

from ...problem.checks import Array, Indices
from .pieces import Decision, Mask, Pieces, Plan
from .sharing import share_out
from .steepness import limit_steepness

ACCURACY = {
    "tol_gap_abs": 1e-10,
    "tol_gap_rel": 1e-10,
    "tol_feas": 1e-10,
}
OPTIONS = {"max_threads": 1, "warm_start": False, "accept_unknown": True}
WIDE = 200
"""From this many features, a factorisation that works on dense blocks is the quicker."""

# The bounds are recomputed from the point returned, so the solver's own doubts add nothing.
warnings.filterwarnings("ignore", "Solution may be inaccurate", module=__name__)


class Layout(NamedTuple):
    """The shape of a programme.

    Attributes:
        lower, upper: The features whose walls count.
        own: The samples and pieces that have multipliers of their own.
        towers: Whether an unusual norm is written with second-order cones, or else power cones.
    """

    lower: Mask
    upper: Mask
    own: Mask
    towers: bool


class _Block(NamedTuple):
    """The constraints of some samples on one piece."""

    piece: int
    samples: Indices
    shared: bool
    epigraph: Any
    relief: Any
    moves: Callable[[], Array] | None


class Programme:
    """The programme for one data set and layout. Whatever a slider moves is a parameter."""

    def __init__(self, pieces: Pieces, layout: Layout) -> None:
        n, d = pieces.X.shape
        self.layout, self.centre = layout, pieces.X.mean(axis=0)
        self.given = {
            name: cp.Parameter(np.shape(value)) for name, value in self._settings(pieces).items()
        }
        self.w, self.t, self.lam = cp.Variable(d), cp.Variable(), cp.Variable()
        self.worst = cp.Variable(n)
        self.constraints = [self.lam >= self.given["least_lam"], *self._decision_set(pieces)]
        # Data far from 0 would make every row nearly parallel, so one row carries its centre.
        self.central_score = cp.Variable()
        self.constraints.append(self.central_score == self.centre @ self.w)
        self.scores = None
        if not (layout.lower.any() or layout.upper.any()):  # then all pieces share one pass over X
            self.scores = cp.Variable(n)
            self.constraints.append(self.scores == (pieces.X - self.centre) @ self.w)
        self.blocks = [
            self._block(pieces, k, np.flatnonzero(members), shared)
            for k, (offered, own) in enumerate(zip(pieces.offered.T, layout.own.T, strict=True))
            for members, shared in ((offered & ~own, True), (own, False))
            if members.any()
        ]
        # A sum, unlike a mean, keeps the duals near 1 however many samples there are.
        total = n * self.given["eps"] * self.lam + cp.sum(self.worst)
        self.problem = cp.Problem(cp.Minimize(total), self.constraints)

    def solve(self, pieces: Pieces, **options: Any) -> tuple[Decision, Plan] | None:
        """The solver's last primal and dual points, unchecked. None if it has none."""
        for name, value in self._settings(pieces).items():
            self.given[name].value = value
        options["direct_solve_method"] = "faer" if self.w.size >= WIDE else "qdldl"
        try:
            self.problem.solve(cp.CLARABEL, **ACCURACY | OPTIONS | options)
        except cp.SolverError:
            return None
        if self.lam.value is None:  # rounding passed for infeasibility
            return None
        decision, plan = self._read(pieces)  # at its iteration limit, a solver returns anything
        return (
            (decision, plan) if all(np.isfinite(part).all() for part in decision + plan) else None
        )

    def _settings(self, pieces: Pieces) -> dict[str, Any]:
        names = ("eps", "toll", "least_lam", "slopes", "t_slopes", "w", "t")
        settings = {name: getattr(pieces, name) for name in names}
        settings |= {
            "lower": (pieces.lower - self.centre)[self.layout.lower],
            "upper": (pieces.upper - self.centre)[self.layout.upper],
        }
        return {k: value for k, value in settings.items() if value is not None and np.size(value)}

    def _decision_set(self, pieces: Pieces) -> list[Any]:
        chosen = [] if pieces.t is None else [self.t == self.given["t"]]
        if pieces.w is not None:
            return [*chosen, self.w == self.given["w"]]
        return [*chosen, self.w >= 0, cp.sum(self.w) == 1] if pieces.on_simplex else chosen

    def _block(self, pieces: Pieces, k: int, samples: Indices, shared: bool) -> _Block:
        X, d = pieces.X[samples] - self.centre, pieces.X.shape[1]
        level = pieces.offsets[samples, k] + self.given["t_slopes"][k] * self.t
        if pieces.flips[samples, k].any():
            level -= pieces.flips[samples, k].astype(float) * (self.given["toll"] * self.lam)
        relief = moves = None
        if pieces.slopes[k]:
            level += self.given["slopes"][k] * self.central_score
            count = 1 if shared else len(samples)
            relief, at_wall = self._multipliers(count, d)
            slope = cp.reshape(self.given["slopes"][k] * self.w, (1, d), order="C")
            unrelieved = np.ones((count, 1)) @ slope - relief
            if self.scores is not None:
                level += self.given["slopes"][k] * self.scores[samples]
            elif shared:
                common = cp.Variable((1, d))  # keeps each sample's row to d entries
                self.constraints.append(common == unrelieved)
                level += X @ common[0] + at_wall[0]
            else:
                level += X @ slope[0] - cp.sum(cp.multiply(X, relief), axis=1) + at_wall
            limits, moves = limit_steepness(pieces.cost, unrelieved, self.lam, self.layout.towers)
            self.constraints += limits
        self.constraints.append(level <= self.worst[samples])
        return _Block(k, samples, shared, self.constraints[-1], relief, moves)

    def _multipliers(self, count: int, d: int) -> tuple[Any, Any]:
        """Cᵀg and g·h, for `count` new vectors g ≥ 0."""
        relief, at_wall = cp.Constant(np.zeros((count, d))), cp.Constant(np.zeros(count))
        for side, sign in (("upper", 1), ("lower", -1)):
            walled = getattr(self.layout, side)
            if walled.any():
                g = cp.Variable((count, int(walled.sum())), nonneg=True)
                relief += sign * (g if walled.all() else g @ np.eye(d)[walled])
                at_wall += sign * (g @ self.given[side])
        return relief, at_wall

    def _read(self, pieces: Pieces) -> tuple[Decision, Plan]:
        n, d = pieces.X.shape
        masses = np.zeros(pieces.offsets.shape)
        relief, moves = np.zeros((2, *masses.shape, d))
        for k, samples, shared, epigraph, block_relief, read_moves in self.blocks:
            masses[samples, k] = np.maximum(epigraph.dual_value, 1e-300) / n
            if read_moves is not None:
                relief[samples, k] = block_relief.value
                moved = read_moves() / n
                moves[samples, k] = (
                    share_out(pieces, samples, masses[samples, k], moved[0]) if shared else moved
                )
        decision = Decision(self.w.value, float(self.t.value), float(self.lam.value), relief)
        return decision, Plan(masses, moves)
