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
from .frame import Frame
from .maxima import Maxima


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
