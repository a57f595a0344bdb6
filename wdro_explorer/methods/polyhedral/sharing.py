"""Samples that share a multiplier also share one total move. This divides it among them."""

import numpy as np

from ...problem.checks import Array, Indices
from .pieces import Pieces

AMPLE = 1e30
"""Stands for unlimited room where infinities would meet."""


def share_out(pieces: Pieces, samples: Indices, masses: Array, total: Array) -> Array:
    """Moves that sum to `total` at no extra cost, and stay inside the wall if any such moves do.

    All go the same distance where they can, and otherwise in proportion to their room.
    """
    room = np.where(total > 0, pieces.headroom[samples], pieces.legroom[samples])
    needed = np.abs(total)
    reach = np.minimum(room, AMPLE) / np.maximum(needed, 1 / AMPLE)
    if not pieces.separable:  # only parallel moves add up without waste
        counted = needed >= 1e-7 * needed.max()
        reach = reach[:, counted].min(axis=1, keepdims=True)
    mass = masses.sum()
    fractions = masses / mass
    cramped = (fractions[:, None] * np.maximum(1 - mass * reach, 0)).sum(axis=0) > 1e-9
    shares = fractions[:, None] * np.where(cramped, reach + 1 / AMPLE, 1.0)
    return shares / shares.sum(axis=0) * total
