"""A seeded run that can be advanced a few steps at a time, and the entry point that starts one."""

import math
from collections.abc import Iterable
from itertools import islice
from typing import Any, Self

import numpy as np

from ...problem.checks import Array, whole_number
from ...problem.errors import InputError
from ...problem.fit import Fit
from ...problem.problem import Problem
from ...problem.progress import Progress, ProgressCallback, progress_callback
from ..smoothing.objective import Objective
from ..solving import evaluate
from ..squared_cost.frame import Point
from .history import Checkpoint, History, Log
from .settings import Settings, choose_settings
from .status import Status, diagnose
from .stepper import Stepper

CHECKPOINT_GROWTH = 1.04
MOST_SEEDS = 1000
STEPS_PER_LOOK, MOST_STEPS, SETTLED = 25, 1500, 1e-5


def sgd(
    problem: Problem | Objective,
    method: str = "auto",
    *,
    seed: int | Iterable[int] = 0,
    steps: int | None = None,
    start: Any = None,
    progress: ProgressCallback | None = None,
    **settings: Any,
) -> "Run":
    """Minimise F by stochastic gradients of its smoothed version. The cost must be squared.

    Args:
        problem: A `Problem`, or an `Objective` to choose π₀ or to share one reference optimum.
        method: "auto" needs no tuning. "fixed" and "vanishing" are the paper's Algorithms 1 and 2.
            "guided" is Algorithm 2 with the guided sampler, small batches and tail averaging.
        seed: One seed, or several that advance together.
        steps: How many to take now: by default 5,000, or for "auto" until F stops changing.
        start: (theta, intercept, lam), moved into the feasible set if it lies outside.
        progress: Called with a `Progress` at least every 50 steps. Raise `Cancelled` in it to stop.
        settings: Changes to the method's `Settings`.
    """
    objective = problem if isinstance(problem, Objective) else Objective(problem)
    chosen, progress = choose_settings(method, settings), progress_callback(progress)
    given = list(islice(seed, MOST_SEEDS + 1)) if isinstance(seed, Iterable) else [seed]
    if not 1 <= len(given) <= MOST_SEEDS:
        raise InputError("seed", f"must hold from 1 to {MOST_SEEDS} seeds")
    run = Run(objective, chosen, [whole_number("seed", one, 0) for one in given], start)
    if steps is None and chosen.precondition:
        return _settle(run, progress)
    return run.advance(5000 if steps is None else steps, progress)


def _settle(run: "Run", progress: ProgressCallback | None) -> "Run":
    """Advance until F at every seed's answer has held still over two looks."""
    values: list[Array] = []
    while run.steps < MOST_STEPS:
        values.append(run.objective.exact_values(run.advance(STEPS_PER_LOOK).answer_vectors))
        if progress:
            progress(Progress(run.steps, MOST_STEPS))
        if len(values) > 2 and (np.ptp(values[-3:], axis=0) <= SETTLED * values[-1]).all():
            break
    return run


class Run:
    """A method under way. `theta`, `intercept` and `lam` are the answer of its first seed.

    How the steps are split between calls to `advance` never changes the result.
    """

    def __init__(
        self, objective: Objective, settings: Settings, seeds: list[int], start: Any = None
    ) -> None:
        first = None if start is None else objective.space.read(start, "start")
        self.objective, self.seeds = objective, tuple(seeds)
        self.stepper = Stepper(objective, settings, seeds, first)
        self.settings = self.stepper.settings
        self.answer_vectors = self.stepper.vectors
        self._random_vectors, self._next_pick = self.stepper.vectors, 0.0
        self._picker = np.random.default_rng([seeds[0], 1])
        self._weight = self._travelled = 0.0
        self._effective_draws = np.zeros(len(seeds))
        self._log = Log(objective)
        self._log.checkpoints.append(self._checkpoint())

    def advance(self, steps: int, progress: ProgressCallback | None = None) -> Self:
        """Take this many more steps. A cancelled run can be advanced again."""
        total, progress = whole_number("steps", steps, 0), progress_callback(progress)
        with np.errstate(over="ignore", invalid="ignore"):  # `status` reports what these would
            for done in range(1, total + 1):
                self._step()
                if progress and (done % 50 == 0 or done == total):
                    progress(Progress(done, total))
        return self

    def measure(self) -> None:
        """Find F at the new checkpoints now, which `history` would otherwise do all at once."""
        self._log.catch_up()

    @property
    def steps(self) -> int:
        return self.stepper.k

    @property
    def beta(self) -> float:
        """β at the latest step."""
        return self.settings.beta_at(max(self.steps - 1, 0))

    @property
    def points(self) -> list[Point]:
        """Each seed's answer."""
        return [self.objective.space.unpack(vector) for vector in self.answer_vectors]

    @property
    def theta(self) -> Array:
        return self.points[0].theta

    @property
    def intercept(self) -> float:
        return self.points[0].intercept

    @property
    def lam(self) -> float:
        return self.points[0].lam

    @property
    def random_iterates(self) -> list[Point]:
        """Proposition 2.5's iterate R_N of each seed: step k with probability ∝ its step size."""
        return [self.objective.space.unpack(vector) for vector in self._random_vectors]

    @property
    def fit(self) -> Fit:
        """The first seed's model with its exact worst-case loss on unbounded space."""
        return evaluate(self.objective.problem, self.theta, self.intercept)

    @property
    def history(self) -> History:
        """The first use solves the problem exactly, to measure the gaps."""
        return self._log.history(self._checkpoint())

    @property
    def gap(self) -> float:
        """(F − F*)/F* at the answer, for the worst seed."""
        best = self.objective.optimum.value
        return float(self.objective.exact_values(self.answer_vectors).max() - best) / (best or 1.0)

    @property
    def status(self) -> Status:
        """With `precondition`, as in "auto", the first use solves the problem exactly."""
        return diagnose(self.stepper, self._log.checkpoints, self.answer_vectors)

    def __repr__(self) -> str:
        return f"Run({self.steps} steps, seeds={self.seeds})"

    def _step(self) -> None:
        stepper, average = self.stepper, self.settings.average
        alpha = self.settings.step_at(stepper.k)
        self._travelled += alpha
        if self._travelled > self._next_pick:  # a weighted reservoir that skips ahead
            self._random_vectors = stepper.vectors
            self._next_pick = self._travelled / (1 - self._picker.random())
        self._effective_draws = self._effective_draws + stepper.step().effective_draws

        # Scaled steps can lower F a millionfold, so their early iterates must be forgotten sooner.
        tail = float(stepper.k) ** (12 if stepper.preconditioner else 3)
        weight = alpha if average == "steps" else tail
        self._weight += weight
        share = 1.0 if average == "last" else weight / self._weight
        self.answer_vectors = (1 - share) * self.answer_vectors + share * stepper.vectors
        if stepper.k >= CHECKPOINT_GROWTH * self._log.checkpoints[-1].step:
            self._log.checkpoints.append(self._checkpoint())
            self._effective_draws = np.zeros(len(self.seeds))

    def _checkpoint(self) -> Checkpoint:
        since = self.steps - self._log.checkpoints[-1].step if self.steps else 0
        return Checkpoint(
            self.steps,
            self.answer_vectors,
            self.stepper.vectors,
            self.beta,
            self.stepper.m,
            self._effective_draws / (since or math.nan),
            self._travelled,
        )
