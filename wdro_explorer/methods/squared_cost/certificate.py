"""A lower bound on every model's worst-case loss, for a convex loss.

Replace the loss at each local maximum by its tangent s·z + c, and give those tangents masses π. The
adversary flips the labels that they call for and spends the rest B of the budget on moves in
proportion to s. Then any model (w, b) suffers at least

    Σπc + w·Σπs x + b Σπs + √(G B Σπs²),

which is at least a constant once Σπs = 0 and ‖Σπs x‖_p ≤ √(B Σπs²). Mass may always be dropped,
since the loss is not negative, and just enough is dropped to make both conditions hold.
"""

import math

import numpy as np

from ...problem.checks import Array
from ...problem.cost import p_norm
from .derivatives import Growth
from .frame import Frame
from .maxima import Maxima

DROPPING = 1e-3
"""How readily a repair changes a sample's whole mass, beside shifting it between tied maxima."""


def lower_bound(frame: Frame, maxima: Maxima, shares: Array) -> float:
    """The bound from one vector's maxima. It holds whatever they and their shares are."""
    problem, slope = frame.problem, maxima.slope
    mass = shares / problem.n
    by_score = slope * frame.label_signs[:, None, None] * frame.signs
    if problem.fit_intercept:
        up, down = (float((mass * np.maximum(side * by_score, 0)).sum()) for side in (1, -1))
        if up != down:
            heavier = by_score > 0 if up > down else by_score < 0
            mass = np.where(heavier, mass * min(up, down) / max(up, down), mass)
    pull = (mass * by_score).sum(axis=(0, 1, 2))
    tilt = float(p_norm(pull @ frame.features, problem.p)) ** 2
    power = float((mass * slope**2).sum())
    flips = float(mass.sum(axis=(0, 2, 3)) @ frame.label_costs)
    if power == 0:
        return 0.0
    kept = min(1.0, frame.eps / max(flips + tilt / power, 1e-300))
    constant = (mass * (frame.loss.value(maxima.place) - slope * maxima.place)).sum()
    spare = max(kept * power * (frame.eps - kept * flips) - kept**2 * tilt, 0.0)
    return kept * float(constant - pull @ frame.offsets) + math.sqrt(spare * frame.target_growth)


def stationary_shares(
    frame: Frame, maxima: Maxima, shares: Array, growth: Growth, lam: float
) -> Array:
    """The nearest shares under which the gradient of F is 0.

    What Newton's method leaves of the gradient costs the bound in proportion to the features' size.
    Cancelling it here costs only in proportion to the change in the shares.
    """
    by_t, by_growth = maxima.slope * frame.label_signs[:, None, None], maxima.slope**2 / (4 * lam)
    spare = frame.eps - frame.label_costs[:, None, None] - by_growth * growth.value / lam
    gradients = np.concatenate([by_t[..., None] * frame.design, spare[..., None]], axis=-1)
    gradients[..., :-2] += by_growth[..., None] * growth.gradient
    by_sample = (shares[..., None] * gradients).sum(axis=(0, 1))
    roots = np.sqrt(shares)
    effects = roots[..., None] * (gradients - (1 - DROPPING) * by_sample)
    effects = effects.reshape(shares.size, -1)
    sizes = np.linalg.norm(effects, axis=0) + 1e-300
    shifts = np.linalg.lstsq((effects / sizes).T, -by_sample.sum(axis=(0, 1)) / sizes)[0]
    change = roots * shifts.reshape(shares.shape)
    repaired = np.maximum(shares + change - (1 - DROPPING) * shares * change.sum(axis=(0, 1)), 0)
    return repaired / (repaired.sum(axis=(0, 1)).max() or 1.0)
