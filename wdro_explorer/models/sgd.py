"""The settings of a race between fixed β, vanishing β and the guided sampler, and the race."""

import math
from collections.abc import Callable
from typing import Any, Self

import param

from ..methods.sgd import Run
from ..methods.smoothing.space import PRIORS
from ..problem.checks import number, whole_number
from ..problem.errors import InputError
from ..problem.problem import Problem
from ..problem.progress import ProgressCallback
from ..studies.dataset import Dataset
from ..studies.laboratory import ErrorSplit, Landscape, split_error
from .robust import RobustModel
from .settings import Settings
from .sgd_problems import MOST_FEATURES, SGD_LOSSES, fitting_losses, pose
from .sgd_race import SEEDS, Race, lay_course, start_race

MOST_KAPPA = 1e160
"""Draws of the target lie about √κ away, and the steps square their costs."""


class SgdModel(Settings):
    """Call `advance`, then read `runs` and `splits`. A new problem or method restarts the runs.

    `robust` only supplies the data for `source="shared"`. On a box there is no guided run.
    """

    source = param.Selector(
        objects=["synthetic", "shared"],
        label="Train on",
        doc="Made-up data, or that of the other views.",
    )
    loss = param.Selector(objects=list(SGD_LOSSES), label="Loss", doc="What a mistake costs.")
    dimension = param.Integer(
        1, bounds=(1, MOST_FEATURES), label="Dimension d", doc="More room for the draws to miss in."
    )
    eps = param.Number(
        0.25, bounds=(1e-4, 100), label="Radius ε", doc="The adversary's mean squared move."
    )
    kappa = param.Number(
        math.inf,
        bounds=(0.01, None),
        label="Price κ",
        doc="The cost of changing a label or target.",
    )
    step_size = param.Number(
        None, bounds=(1e-6, 1e3), label="Step α₀", doc="The first step. Type auto to restore."
    )
    beta = param.Number(
        None, bounds=(1e-9, 100), label="Smoothing β₀", doc="The first β. Type auto to restore."
    )
    draws = param.Integer(
        256, bounds=(1, 4096), label="Draws m", doc="From π₀, per step. Guided takes 8."
    )
    prior = param.Selector(objects=list(PRIORS), label="Prior π₀", doc="Where the draws come from.")
    seed = param.Integer(
        0, bounds=(0, 2**32), label="Seed", doc=f"The first of the runs' {SEEDS} seeds."
    )
    start = param.Parameter(None, label="Start", doc="[θ, λ] on the landscape, or none.")
    last_step = param.Integer(
        10_000, bounds=(10, 100_000), label="Last step", doc="A run stops by itself here."
    )
    picture = param.Selector(
        objects=["both", "gap", "paths"], label="Show", doc="Which pictures to draw."
    )

    def __init__(self, robust: RobustModel | None = None, **values: Any) -> None:
        self.robust = robust or RobustModel()
        self.resets = 0
        super().__init__(**values)

    @property
    def data(self) -> Dataset | None:
        """The shared data, while it is in use."""
        return self.robust.dataset if self.source == "shared" else None

    @property
    def loss_used(self) -> str:
        """`loss`, unless the shared data is of the other task."""
        fitting = fitting_losses(self.data)
        return self.loss if self.loss in fitting else fitting[0]

    @property
    def allows_box(self) -> bool:
        """The exact F on a box is a search for each sample, too slow to stream on larger data."""
        return self.source == "synthetic" and self.dimension == 1

    @property
    def prior_used(self) -> str:
        return self.prior if self.allows_box else "gaussian"

    @property
    def runs(self) -> dict[str, Run]:
        """By method: "fixed", "vanishing" and "guided". Each holds five seeds."""
        return self.race()().runs

    @property
    def steps(self) -> int:
        return self.race()().steps

    @property
    def problem(self) -> Problem:
        return self.runs["fixed"].objective.problem

    @property
    def landscape(self) -> Landscape:
        return self.race()().landscape

    @property
    def splits(self) -> dict[str, ErrorSplit]:
        """The gap of each method's first seed, as optimisation + smoothing + sampling."""
        return {name: split_error(run) for name, run in self.runs.items()}

    def advance(self, steps: int | None = None, progress: ProgressCallback | None = None) -> Self:
        """Take this many more steps with every method, or by default go on to `last_step`."""
        race = self.race()()
        goal = self.last_step if steps is None else race.steps + whole_number("steps", steps, 0)
        for run in race.runs.values():
            run.advance(max(goal - run.steps, 0), progress)
        return self

    def reset(self) -> Self:
        """Go back to step 0."""
        self.resets += 1
        return self

    def check(self) -> None:
        if MOST_KAPPA < self.kappa < math.inf:
            raise InputError("kappa", f"must be at most {MOST_KAPPA:g}, or inf")
        if self.start is not None:
            if not isinstance(self.start, list | tuple) or len(self.start) != 2:
                raise InputError("start", "must be a pair [θ, λ], or none")
            number("start", self.start[0], -1e6, 1e6, "[]")
            number("start", self.start[1], 0, 1e12, "(]")

    def race(self) -> Callable[[], Race]:
        """A function, for any one thread, that gives the race of the settings as they are now."""
        data = self.data
        posed = (data, 0 if data else self.dimension, self.loss_used, self.eps, self.kappa)
        prior = self.prior_used
        tuning = (self.step_size, self.beta, self.draws, self.seed, self.start, self.resets)

        def find() -> Race:
            problem = self.derive("problem", pose, *posed)
            course = self.derive("course", lay_course, problem, prior)
            return self.derive("race", start_race, course, *tuning)

        return find
