"""A lower bound on every model's objective, from any dual point at all.

Put a line of slope aᵢ under each sample's loss. The mean of those lines is linear in the model,
with gradient g = mean aᵢ·columnsᵢ. If g has no intercept part, and if the adversary can afford it,

    ‖g‖_p + κ · mean flips ≤ radius,

then no model gains more from g than its steepness costs it, and the lines' height at x = 0 is a
lower bound. A solver meets these conditions only roughly, so its dual point is repaired first.
An entry of g that is within the rounding of its terms counts as met, and is charged at the model.
"""

import numpy as np

from ...problem.checks import Array
from ...problem.cost import p_norm
from ...problem.losses import SquaredLoss
from .algebra import gram, inverse_of, rms
from .design import Design
from .program import Candidate, Dual, Program


def lower_bound(program: Program, candidate: Candidate) -> float:
    """Make the dual point feasible by shrinking it towards 0, and return its value."""
    design = program.design
    slopes, flips = _balanced(program, _admissible(program, candidate.dual))
    gradient = design.columns @ (design.weights * slopes)
    noise = rms(slopes) * design.noise
    # Rounding is read in whichever way makes g cheaper: towards 0, unless Σ mixes its entries.
    believed = candidate.gradient if design.mixing and candidate.gradient is not None else 0.0
    rounding = (gradient - believed).clip(-noise, noise)
    push = _push(program, gradient - rounding)
    spent = push + _flip_cost(program, flips)
    shrink = program.radius / spent if spent > program.radius else 1.0
    doubt = float(np.abs(rounding) @ np.abs(candidate.x))
    bound = _height(program, Dual(shrink * slopes, shrink * flips)) - shrink * doubt
    bound += _worth_of_spare(program, shrink * push)
    if shrink < 1 - 1e-9 and program.below.radius:
        bound = max(bound, _chord(program, spent, _height(program, Dual(slopes, flips)) - doubt))
    return float(bound) if bound > 0 else 0.0


def projected(program: Program, candidate: Candidate) -> Candidate:
    """Cancel the part of g that is unaffordable, by moving the slopes that have room to move.

    Shrinking loses the same share of the bound as of g, which near ε = 0 is all of it.
    """
    design, dual, goal = program.design, candidate.dual, candidate.gradient
    for _ in range(5):
        slopes, flips = dual = _admissible(program, dual)
        gradient = design.columns @ (design.weights * slopes)
        goal = _affordable(program, gradient, flips) if goal is None else goal
        if (np.abs(gradient - goal) <= rms(slopes) * design.noise / 2).all():
            break
        dual = Dual(slopes - _least_move(design, _room(program, dual), gradient - goal), flips)
        if (np.abs(_admissible(program, dual).slopes - dual.slopes) > 1e-15).any():
            dual = _settled(program, dual)  # some overshot their range, so the rest move again
    return candidate._replace(dual=dual)


def budget_needed(program: Program, dual: Dual) -> float:
    """The smallest radius that affords these slopes."""
    design = program.design
    return _push(program, design.columns @ (design.weights * dual.slopes))


def _chord(program: Program, spent: float, height: float) -> float:
    """A dual point that overspends is a bound at the larger radius `spent`.

    The optimum is concave in the radius, so it lies above the chord from there to a smaller radius.
    """
    below = program.below
    share = (program.radius - below.radius) / (spent - below.radius)
    return below.bound + share * (height - below.bound)


def _least_move(design: Design, room: Array, excess: Array) -> Array:
    """The change of slopes, smallest beside their room, whose gradient is nearest to `excess`."""
    if design.size < design.n:
        return room * (
            inverse_of(gram(design.columns, design.weights * room))(excess) @ design.columns
        )
    # Not every gradient is within reach of so few slopes, so come nearest in what it would cost.
    roots = np.sqrt(room)
    rows = np.vstack([design.columns.T * (design.weights * roots)[:, None], excess])
    if design.mixing:
        rows[:, : design.d] = design.mixing.times_root(rows[:, : design.d])
    rows[:, design.d :] *= design.spreads.max()
    return roots * np.linalg.lstsq(rows[:-1].T, rows[-1], rcond=1e-15)[0]


def _affordable(program: Program, gradient: Array, flips: Array) -> Array:
    """As much of g as the budget covers after the flips, and no intercept part."""
    spare, push = max(program.radius - _flip_cost(program, flips), 0.0), _push(program, gradient)
    affordable = gradient * (spare / push if push > spare else 1.0)
    affordable[program.design.d :] = 0.0
    return affordable


def _admissible(program: Program, dual: Dual) -> Dual:
    """The nearest slopes that a line under the loss can have."""
    if isinstance(program.loss, SquaredLoss):
        return dual._replace(slopes=dual.slopes / max(rms(dual.slopes), 1.0))
    lowest, highest = program.loss.slope_range
    if not program.has_flips:
        return Dual(dual.slopes.clip(lowest, highest), np.zeros(len(dual.slopes)))
    flips = dual.flips.clip(0.0, 1.0)
    return Dual((dual.slopes - flips).clip(lowest, highest) + flips, flips)


def _room(program: Program, dual: Dual) -> Array:
    """Positive inside the range of admissible slopes, and 0 at its ends."""
    if isinstance(program.loss, SquaredLoss):
        return np.ones_like(dual.slopes)
    lowest, highest = program.loss.slope_range
    own = dual.slopes - dual.flips
    return np.maximum(own - lowest, 0.0) * np.maximum(highest - own, 0.0)


def _settled(program: Program, dual: Dual) -> Dual:
    """Put the slopes that have next to no room exactly at the end of their range."""
    if isinstance(program.loss, SquaredLoss):
        return dual
    lowest, highest = program.loss.slope_range
    room = _room(program, dual)
    ends = np.where(dual.slopes - dual.flips < (lowest + highest) / 2, lowest, highest) + dual.flips
    return dual._replace(slopes=np.where(room <= 1e-8 * room.max(), ends, dual.slopes))


def _balanced(program: Program, dual: Dual) -> Dual:
    """Shrink the slopes that pull the intercept harder, until the two sides cancel."""
    design = program.design
    if design.size == design.d:
        return dual
    pulls = dual.slopes * design.columns[-1]
    net = design.weights @ pulls
    if abs(net) <= 1e-3 * design.noise[-1] * rms(pulls):  # then it is charged as rounding
        return dual
    stronger = pulls > 0 if net > 0 else pulls < 0
    cut = net / (design.weights @ (pulls * stronger))
    return dual._replace(slopes=dual.slopes * (1 - cut * stronger))


def _push(program: Program, gradient: Array) -> float:
    """The budget that g asks for."""
    in_w, mixing = gradient[: program.design.d], program.design.mixing
    return float(p_norm(mixing.times_root(in_w) if mixing else in_w, program.p)) if in_w.size else 0


def _flip_cost(program: Program, flips: Array) -> float:
    return program.flip_price * float(program.design.weights @ flips) if program.has_flips else 0.0


def _height(program: Program, dual: Dual) -> float:
    """The mean of the lines at x = 0."""
    heights = dual.slopes * program.design.offset
    if not isinstance(program.loss, SquaredLoss):
        heights -= program.loss.conjugate(*dual)
    return float(program.design.weights @ heights)


def _worth_of_spare(program: Program, push: float) -> float:
    """In regression, budget that g leaves over is spent on moving targets."""
    spare = max(program.radius**program.power - push**program.power, 0.0)
    return program.floor * spare ** (1 / program.power)
