"""What every way of computing the soft maximum returns, and how far its draws can be trusted."""

from typing import NamedTuple

import numpy as np

from ...problem.checks import Array
from ..squared_cost.maxima import Maxima


class Estimate(NamedTuple):
    """The objective on some samples, for each vector.

    `gains` is β times each draw's log weight, and `weights` are normalised. Both are shaped
    (vectors, samples, draws).
    """

    value: Array
    gradient: Array
    gains: Array
    weights: Array
    maxima: Maxima | None = None

    @property
    def effective_draws(self) -> Array:
        """The effective sample size: 1 when one draw has all the weight, m when all are equal."""
        return (1 / np.vecdot(self.weights, self.weights)).sum(axis=1) / self.weights.shape[1]

    def sampling_error(self, beta: float) -> Array:
        """Half the difference between what the two halves of the draws say.

        The usual standard error cannot exceed β, so it misses the case where one draw dominates.
        """
        half = self.gains.shape[-1] // 2
        first, _ = soft_maximum(self.gains[..., :half], beta)
        second, _ = soft_maximum(self.gains[..., half : 2 * half], beta)
        return np.abs(first - second).mean(axis=1) / 2


def soft_maximum(gains: Array, beta: float) -> tuple[Array, Array]:
    """β log Σ exp(gain/β) over the last axis, and the normalised weights. β may be 0."""
    best = gains.max(axis=-1, keepdims=True)
    weights = np.exp(np.maximum((gains - best) / beta, -700)) if beta else 1.0 * (gains == best)
    total = weights.sum(axis=-1, keepdims=True)
    return (best + beta * np.log(total))[..., 0], weights / total
