"""A lower bound on every model's objective, from any dual point at all.

Put a line of slope aᵢ under each sample's loss. The mean of those lines is linear in the model,
with gradient g = mean aᵢ·columnsᵢ. If g has no intercept part, and if the adversary can afford it,

    ‖g‖_p + κ · mean flips ≤ radius,

then no model gains more from g than its steepness costs it, and the lines' height at x = 0 is a
lower bound. A solver meets these conditions only roughly, so its dual point is repaired first.
"""

import math

import numpy as np

from ...problem.checks import Array
from ...problem.cost import p_norm
from ...problem.losses import SquaredLoss
from .algebra import gram, inverse_of
from .program import Candidate, Dual, Program

ROUNDING = 1e-14
"""An entry of g this small beside its terms is 0, for data that differ in their last two digits."""


def lower_bound(program: Program, candidate: Candidate) -> float:
    """Make the dual point feasible by shrinking it towards 0, and return its value."""
    design = program.design
    slopes, flips = _balanced(program, _admissible(program, candidate.dual))
    gradient = design.columns @ (design.weights * slopes)
    noise = ROUNDING * _rms(slopes) * design.spreads
    rounding = gradient.clip(-noise, noise)
    push = _push(program, gradient - rounding)
    spent = push + _flip_cost(program, flips)
    shrink = program.radius / spent if spent > program.radius else 1.0
    height = _height(program, Dual(shrink * slopes, shrink * flips))
    doubt = shrink * np.abs(rounding * candidate.x).sum()
    bound = height + _worth_of_spare(program, shrink * push) - doubt
    return float(bound) if bound > 0 else 0.0


def projected(program: Program, dual: Dual) -> Dual:
    """Cancel the part of g that is unaffordable, by moving the slopes that have room to move.

    Shrinking loses the same share of the bound as of g, which near ε = 0 is all of it.
    """
    design = program.design
    for _ in range(3):  # a slope that overshoots its range is put back, and the rest move again
        slopes, flips = _admissible(program, dual)
        excess = design.columns @ (design.weights * slopes)
        spare = max(program.radius - _flip_cost(program, flips), 0.0)
        push = _push(program, excess)
        excess[: design.d] *= 1 - spare / push if push > spare else 0.0
        room = _room(program, Dual(slopes, flips))
        move = inverse_of(gram(design.columns, design.weights * room))(excess) @ design.columns
        dual = Dual(slopes - room * move, flips)
        if np.allclose(_admissible(program, dual).slopes, dual.slopes, rtol=0, atol=1e-15):
            break
    return dual


def budget_needed(program: Program, dual: Dual) -> float:
    """The smallest radius that affords these slopes."""
    design = program.design
    return _push(program, design.columns @ (design.weights * dual.slopes))


def _admissible(program: Program, dual: Dual) -> Dual:
    """The nearest slopes that a line under the loss can have."""
    if isinstance(program.loss, SquaredLoss):
        return dual._replace(slopes=dual.slopes / max(_rms(dual.slopes), 1.0))
    lowest, highest = program.loss.slope_range
    flips = dual.flips.clip(0.0, 1.0)
    return Dual((dual.slopes - flips).clip(lowest, highest) + flips, flips)


def _room(program: Program, dual: Dual) -> Array:
    """Positive inside the range of admissible slopes, and 0 at its ends."""
    if isinstance(program.loss, SquaredLoss):
        return np.ones_like(dual.slopes)
    lowest, highest = program.loss.slope_range
    own = dual.slopes - dual.flips
    return np.maximum(own - lowest, 0.0) * np.maximum(highest - own, 0.0)


def _balanced(program: Program, dual: Dual) -> Dual:
    """Shrink the slopes that pull the intercept harder, until the two sides cancel."""
    design = program.design
    if design.size == design.d:
        return dual
    pulls = dual.slopes * design.columns[-1]
    net = design.weights @ pulls
    if net == 0:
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


def _rms(values: Array) -> float:
    return math.sqrt(values @ values / len(values))
