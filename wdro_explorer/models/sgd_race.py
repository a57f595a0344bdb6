"""Runs that advance side by side in short turns, each ending in a record that is safe to keep."""

import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..methods.sgd import Run, sgd
from ..methods.sgd.history import History
from ..methods.sgd.settings import Settings
from ..methods.sgd.status import Status
from ..methods.smoothing.objective import Objective
from ..problem.problem import Problem
from ..problem.progress import ProgressCallback
from ..studies.laboratory import ErrorSplit, Landscape, objective_landscape, split_error

SEEDS = 5
TURN_SECONDS = 0.03
SPLIT_SHARE = 0.2
"""The part of a moving race's time that may go on splitting errors."""


class Lane(NamedTuple):
    """One method so far. `split` is of its first seed, and lags behind while the race moves."""

    history: History
    status: Status
    settings: Settings
    split: ErrorSplit | None


class Standings(NamedTuple):
    """`settled` means that the goal is reached and every split is up to date."""

    steps: int
    lanes: dict[str, Lane]
    landscape: Landscape
    can_split: bool
    settled: bool


class Race:
    """Only one thread may use it at a time."""

    def __init__(self, runs: Mapping[str, Run], landscape: Landscape) -> None:
        self.runs, self.landscape = dict(runs), landscape
        self._splits: dict[str, ErrorSplit] = {}
        self._allowance = -2 * TURN_SECONDS  # seconds earned for splits: the curves come first
        space = self.runs["fixed"].objective.space
        # On a box F^β takes quadrature in every coordinate, which is quick only for one.
        self._can_split = not space.bounded or space.dimension == 1

    @property
    def steps(self) -> int:
        return self.runs["fixed"].steps

    def turn(
        self, goal: int, most_steps: int | None = None, progress: ProgressCallback | None = None
    ) -> Standings:
        """Do one short piece of the work towards `goal`: some steps, or one method's split."""
        stale, started = self._stale(), time.thread_time()
        if stale and (self.steps >= goal or self._allowance > 0):
            self._splits[stale[0]] = split_error(self.runs[stale[0]], progress=progress)
            self._allowance = min(self._allowance, 0) - (time.thread_time() - started)
        else:
            self._step_until(goal if most_steps is None else min(goal, self.steps + most_steps))
            self._allowance += SPLIT_SHARE * TURN_SECONDS
        lanes = {
            name: Lane(run.history, run.status, run.settings, self._splits.get(name))
            for name, run in self.runs.items()
        }
        settled = self.steps >= goal and not self._stale()
        return Standings(self.steps, lanes, self.landscape, self._can_split, settled)

    def _step_until(self, goal: int) -> None:
        deadline = time.monotonic() + TURN_SECONDS
        while self.steps < goal:
            for run in self.runs.values():
                run.advance(1).measure()
            if time.monotonic() > deadline:
                return

    def _stale(self) -> list[str]:
        """The methods whose split is of an earlier step, the oldest first."""
        ages = {
            name: self._splits[name].steps if name in self._splits else -1 for name in self.runs
        }
        behind = [name for name in ages if self._can_split and ages[name] < self.steps]
        return sorted(behind, key=ages.__getitem__)


def lay_course(problem: Problem, prior: str) -> tuple[Objective, Landscape]:
    objective = Objective(problem, prior=prior)
    size = 20 if objective.space.bounded else 64 if problem.n <= 200 else 32
    return objective, objective_landscape(objective, size=size)


def start_race(
    course: tuple[Objective, Landscape],
    step_size: float | None,
    beta: float | None,
    draws: int,
    seed: int,
    start: list[float] | None,
    resets: int,
) -> Race:
    """`resets` is only there to make a repeat a new input."""
    objective, landscape = course
    shared: dict[str, Any] = {
        "seed": range(seed, seed + SEEDS),
        "steps": 0,
        "start": start and landscape.point_at(*start),
        "step_size": step_size,
        "beta": beta,
    }
    runs = {name: sgd(objective, name, draws=draws, **shared) for name in ("fixed", "vanishing")}
    if not objective.space.bounded:
        runs["guided"] = sgd(objective, "guided", **shared)
    return Race(runs, landscape)
