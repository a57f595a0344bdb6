"""Why a run is not at the optimum: smoothing, sampling, or steps not yet taken.

Smoothing moves the minimiser from that of F to that of F^β, sampling moves it on to that of
F^{β,m}, and the run has not arrived even there. Each leg changes the exact F, and the three changes
add up to the gap. Comparing F^β with F at one point would mislead, since most of that difference is
a constant that moves no minimiser.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...methods.sgd import Run
from ...methods.smoothing.space import Draws
from ...methods.squared_cost.frame import Point
from ...problem.checks import Array, whole_number
from ...problem.kinds import require_kind
from ...problem.progress import Progress, ProgressCallback, progress_callback

ADVICE = {
    "optimisation": "the iterates have not settled yet, so more steps will help",
    "smoothing": "β = {beta:.2g} moves the minimiser, and more steps cannot undo that",
    "sampling": "{draws} draws miss the adversary's best moves, and more steps cannot undo that",
}
WHILE_BETA_FALLS = "β = {beta:.2g} still moves the minimiser, but less with every step"
WORK = 200_000
"""About how many coordinates of draws are used to stand in for their expectation."""


@dataclass(frozen=True, kw_only=True)
class ErrorSplit:
    """Parts of the relative gap. One is negative when its leg happens to lead back downhill.

    Attributes:
        steps: How many the run had taken.
        destination: The minimiser of F^{β,m}, where the run would end if β stayed as it is.
    """

    optimisation: float
    smoothing: float
    sampling: float
    beta: float
    beta_falls: bool
    draws: int
    effective_draws: float
    steps: int
    destination: Point

    @property
    def gap(self) -> float:
        return self.optimisation + self.smoothing + self.sampling

    @property
    def dominant(self) -> str:
        return max(ADVICE, key=lambda name: getattr(self, name))

    @property
    def advice(self) -> str:
        passing = self.beta_falls and self.dominant == "smoothing"
        return (WHILE_BETA_FALLS if passing else ADVICE[self.dominant]).format(
            beta=self.beta, draws=self.draws
        )

    @property
    def verdict(self) -> str:
        return f"The largest part of the gap of {self.gap:.2g} is {self.dominant}: {self.advice}."


def split_error(run: Run, which: int = 0, progress: ProgressCallback | None = None) -> ErrorSplit:
    """Split the gap of the run's seed number `which`, at its present β and m."""
    require_kind("run", run, Run, "the result of sgd")
    objective, beta, progress = run.objective, run.beta, progress_callback(progress)
    which = whole_number("which", which, 0, len(run.seeds) - 1)
    answer, sampled = run.answer_vectors[which], _sampled_objective(run, which)
    best = objective.optimum

    def minimise(leg: int, function: Callable[[Array], Any], start: Array) -> Array:
        def reported(vector: Array) -> tuple[float, Array]:
            if progress:
                progress(Progress(leg, 2))
            return function(vector)[:2]

        return objective.feasible.minimise(reported, start)

    smoothed_best = minimise(
        1, lambda vector: objective.smoothed_at(vector, beta), objective.space.pack(*best.point)
    )
    sampled_best = minimise(2, sampled, smoothed_best)
    values = objective.exact_values(np.array([smoothed_best, sampled_best, answer]))
    smoothing, sampling, optimisation = np.diff(values, prepend=best.value) / (best.value or 1.0)
    return ErrorSplit(
        optimisation=float(optimisation),
        smoothing=float(smoothing),
        sampling=float(sampling),
        beta=beta,
        beta_falls=run.settings.beta_decay > 0,
        draws=run.stepper.m,
        effective_draws=sampled(answer)[2],
        steps=run.steps,
        destination=objective.space.unpack(sampled_best),
    )


def _sampled_objective(run: Run, which: int) -> Callable[[Array], Any]:
    """What the run's steps descend on: its own draws if it keeps them, else a mean over draws."""
    objective, beta, m, kept = run.objective, run.beta, run.stepper.m, run.stepper.kept_draws
    if run.settings.sampler == "guided":
        return lambda vector: objective.guided_at(vector, beta, m, [np.random.default_rng(0)])
    if kept:
        draws = Draws._make(part if part is None else part[[which]] for part in kept)
    else:
        repeats = int(np.clip(WORK / (m * objective.space.points.size), 1, 64))
        draws = objective.space.draw([np.random.default_rng(0)] * repeats, m)
    return lambda vector: objective.drawn_at(vector, beta, draws)
