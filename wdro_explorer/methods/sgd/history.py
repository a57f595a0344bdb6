"""What a run remembers: a checkpoint every few percent of its length, judged only when asked."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...problem.checks import Array, Indices
from ..smoothing.objective import Objective


class Checkpoint(NamedTuple):
    step: int
    answer: Array
    iterate: Array
    beta: float
    draws: int
    effective_draws: Array
    travelled: float
    """The sum of the step sizes so far."""


@dataclass(frozen=True, eq=False, kw_only=True)
class History:
    """A run at its checkpoints. Arrays are indexed by checkpoint, then by seed where they differ.

    Attributes:
        step: The number of steps taken, from 0.
        effective_draws: The mean effective sample size since the checkpoint before.
        answers: Rows (θ, intercept, λ) of the averaged point that the run reports.
        iterates: The same for the iterate itself.
        gap: (F − F*)/F* at the answer, with the exact F and never a smoothed one.
        iterate_gap: The same at the iterate.
        expected_gap: The gap of Proposition 2.5's random iterate: the α-weighted mean of
            `iterate_gap`, estimated from the checkpoints.
    """

    step: Indices
    beta: Array
    draws: Indices
    effective_draws: Array
    answers: Array
    iterates: Array
    gap: Array
    iterate_gap: Array
    expected_gap: Array

    @property
    def rate(self) -> Array:
        return convergence_rate(self.step)


def convergence_rate(steps: Array | Indices) -> Array:
    """log N/√N, the shape of Proposition 2.5's bound, held at its peak for the first steps."""
    held = np.maximum(steps, np.exp(2))
    return np.log(held) / np.sqrt(held)


class Log:
    def __init__(self, objective: Objective) -> None:
        self.objective = objective
        self.checkpoints: list[Checkpoint] = []
        self._values: list[Array] = []

    def catch_up(self) -> None:
        self._values += self._judge(self.checkpoints[len(self._values) :])

    def history(self, latest: Checkpoint) -> History:
        """All the checkpoints, ending with `latest` whether or not it is one of them."""
        self.catch_up()
        extra = [latest] if latest.step > self.checkpoints[-1].step else []
        step, answer, iterate, beta, draws, effective, travelled = map(
            np.array, zip(*self.checkpoints, *extra, strict=True)
        )
        best = self.objective.optimum.value
        gaps = (np.array(self._values + self._judge(extra)) - best) / (best or 1.0)
        expected = gaps[:, 1].copy()
        sums = np.cumsum(np.diff(travelled)[:, None] * expected[:-1], axis=0)
        expected[1:] = sums / travelled[1:, None]
        return History(
            step=step,
            beta=beta,
            draws=draws,
            effective_draws=effective,
            answers=self.objective.space.in_user_units(answer),
            iterates=self.objective.space.in_user_units(iterate),
            gap=gaps[:, 0],
            iterate_gap=gaps[:, 1],
            expected_gap=expected,
        )

    def _judge(self, checkpoints: list[Checkpoint]) -> list[Array]:
        if not checkpoints:
            return []
        vectors = np.array([(entry.answer, entry.iterate) for entry in checkpoints])
        values = self.objective.exact_values(vectors.reshape(-1, vectors.shape[-1]))
        return list(values.reshape(vectors.shape[:-1]))
