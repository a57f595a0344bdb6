"""Every local maximum of the adversary's problem at one sample.

Moving the margin or residual from t to z earns ℓ(z) − (z − t)²/a, where the reach a is G/λ. A point
z is stationary for t = T(z) = z − a ℓ′(z)/2, and a local maximum where T rises. T is the same for
all samples, so one table of it splits the line into rising branches. Each branch holds at most one
maximum for each sample, which the table brackets and Newton's method polishes.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...problem.checks import Array
from ...problem.errors import InputError
from ...problem.losses import Loss, SquaredLoss
from .frame import Frame

TABLE = 0.05 * np.sinh(np.linspace(-38.0, 38.0, 4097))
"""Steps of 0.001 near 0 and of 2% far from it, out to 10¹⁵."""


class Maxima(NamedTuple):
    """Arrays indexed by branch, label (kept, flipped), vector and sample.

    Where a branch has no maximum its `gain` is −∞, and it repeats the place of one that has.
    """

    place: Array
    slope: Array
    curvature: Array
    gain: Array
    """The loss there, less λ times the cost of getting there."""


def find_maxima(frame: Frame, t: Array, reach: Array, lam: Array, polish: int = 3) -> Maxima:
    """The maxima for `t`, which has a row for each `reach` and `lam`. Needs reach × tail < 1."""
    loss, a = frame.loss, reach[:, None]
    starts = frame.label_signs[:, None, None] * t
    if isinstance(loss, SquaredLoss):
        place, missing = (starts / (1 - a))[None], np.zeros(1)
    else:
        place, missing = _search(loss, starts, reach, polish)
    slope = loss.slope(place)
    flips = frame.label_costs[:, None, None] * lam[:, None]
    gain = loss.value(place) - a / 4 * slope**2 - flips + missing
    return Maxima(place, slope, curvature(loss, place), gain)


def curvature(loss: Loss, z: Array) -> Array:
    """ℓ″, by central differences for a loss that does not supply it."""
    if loss.curvature is not None:
        return loss.curvature(z)
    step = 1e-5 * (1 + np.abs(z))
    return (loss.slope(z + step) - loss.slope(z - step)) / (2 * step)


def largest_curvature(loss: Loss) -> float:
    """The most that the loss bends, which the losses here do near 0."""
    return float(np.abs(curvature(loss, np.linspace(-3, 3, 13))).max())


def _search(loss: Loss, starts: Array, reach: Array, polish: int) -> tuple[Array, Array]:
    """Places on each branch, and 0 or −∞ for whether they are maxima."""
    tables = TABLE - reach[:, None] / 2 * _slopes(loss)
    branches = [_rising_runs(table) for table in tables]
    shape = (max(map(len, branches)), *starts.shape)
    place, missing = np.zeros(shape), np.full(shape, -np.inf)
    for row, (table, runs) in enumerate(zip(tables, branches, strict=True)):
        for branch, run in enumerate(runs):
            found = np.interp(starts[:, row], table[run], TABLE[run], left=np.nan, right=np.nan)
            place[branch, :, row] = found
            missing[branch, :, row] = np.where(np.isnan(found), -np.inf, 0.0)
    if len(place) > 1:
        place = np.where(missing < 0, np.where(missing < 0, -np.inf, place).max(axis=0), place)
    half, cell = reach[:, None] / 2, 1e-3 + 0.02 * np.abs(place)
    for _ in range(polish):
        rise = np.maximum(1 - half * curvature(loss, place), 1e-9)
        step = (starts - place + half * loss.slope(place)) / rise
        place = place + np.where(np.abs(step) < cell, step, 0.0)  # at a fold the table is better
    return place, missing


def _rising_runs(table: Array) -> list[slice]:
    rises = np.concatenate([[False], table[1:] >= table[:-1], [False]])
    turns = np.flatnonzero(rises[1:] != rises[:-1]).tolist()
    return [slice(first, last + 1) for first, last in zip(turns[::2], turns[1::2], strict=True)]


@lru_cache(maxsize=16)
def _slopes(loss: Loss) -> Array:
    with np.errstate(over="ignore", under="ignore"):
        slopes = loss.slope(TABLE)
    if np.shape(slopes) != TABLE.shape or not np.isfinite(slopes).all():
        raise InputError("loss", "must have a slope that gives a finite number for each t")
    return slopes
