"""What robustness costs along ε, and the ε that each rule would choose.

The path is fitted to every row, so it shows the very models that the other views do. Held-out loss
comes from cross-validation, which takes longer and is a job of its own.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import param

from ..methods.solving import solve, solve_path
from ..problem.errors import InputError
from ..problem.fit import Fit
from ..problem.problem import Problem
from ..problem.progress import ProgressCallback
from ..studies.radius import (
    CrossValidation,
    RadiusTrace,
    calibrate_radius,
    cross_validate,
    default_radii,
    profile_radius,
    trace_radius,
)
from ..studies.radius.grid import candidate_kappas
from ..studies.radius.profile import BOUND_FACTORS
from .radius_tangent import Tangency, find_tangency
from .robust import RobustModel
from .settings import Settings, plain_message

SHARED_CONFIDENCE = 0.98
"""Every confidence up to this needs the same resamples, so they are run once."""


class Scene(NamedTuple):
    """`problem` is at ε = 0 and `fit` at the current ε. The picture has one of the other two."""

    problem: Problem
    fit: Fit
    trace: RadiusTrace | None
    tangency: Tangency | None


class Question(NamedTuple):
    """Everything that the slower study depends on."""

    problem: Problem
    folds: int
    seed: int
    rule: str
    search_kappa: bool
    confidence: float


class Findings(NamedTuple):
    """`choice` is the rule's own result. `complaint` says why it is missing."""

    question: Question
    validation: CrossValidation | None
    choice: Any
    complaint: str = ""


class RadiusModel(Settings):
    picture = param.Selector(
        objects=["path", "satisficing"], label="Picture", doc="Name a radius, or a loss."
    )
    rule = param.Selector(
        objects=["cv", "coverage", "profile"], label="Choose ε by", doc="The rule that suggests ε."
    )
    search_kappa = param.Boolean(False, label="Search κ too", doc="Tries five prices of a change.")
    confidence = param.Number(
        0.9, bounds=(0.5, 0.99), label="Confidence", doc="How often the rule should hold."
    )
    folds = param.Integer(5, bounds=(2, 20), label="Folds", doc="Parts held out in turn.")
    split_seed = param.Integer(
        0, bounds=(0, 2**32 - 1), label="Split seed", doc="Redraws the folds and resamples."
    )
    goal = param.Selector(
        objects=["tau", "target"], label="Target as", doc="A multiple of the best loss, or a loss."
    )
    tau = param.Number(1.2, bounds=(0, 1e12), label="Ratio τ", doc="T is τ times the best loss.")
    target = param.Number(None, bounds=(0, 1e100), label="Target T", doc="The loss you can accept.")

    def __init__(self, robust: RobustModel, **values: Any) -> None:
        self.robust = robust
        super().__init__(**values)

    def check(self) -> None:
        for name in ("confidence", "tau", "target"):
            if math.isnan(getattr(self, name) or 0):
                raise InputError(name, "must be a number")

    @property
    def problem(self) -> Problem:
        """The shared problem with no wall. It is the same object for as long as only ε moves."""
        return self.derive("problem", _priced, self._unpriced, self.robust.kappa)

    @property
    def _unpriced(self) -> Problem:
        now = self.robust.problem
        parts = now.X, now.targets, now.loss, now.cost.metric, now.p, now.fit_intercept
        return self.derive(
            "unpriced", lambda *_: now.replace(eps=0, kappa=math.inf, support=None), *parts
        )

    @property
    def why_no_profile(self) -> str:
        if self.robust.loss not in BOUND_FACTORS:
            return f"needs {' or '.join(BOUND_FACTORS)} loss"
        return "needs κ = ∞" if self.robust.kappa < math.inf else ""

    def question(self) -> Question:
        return Question(
            self.problem, self.folds, self.split_seed, self.rule, self.search_kappa, self.confidence
        )

    def scene(self) -> Callable[[ProgressCallback | None], Scene]:
        """A job for the picture as the settings are now, on any thread."""
        problem, eps, picture = self.problem, self.robust.eps, self.picture
        goal = (self.tau, None) if self.goal == "tau" else (None, self.target)

        def compute(progress: ProgressCallback | None) -> Scene:
            trace = tangency = None
            if picture == "path":
                trace = self.derive("trace", partial(_trace, progress=progress), problem)
            else:
                find = partial(find_tangency, memory=self, progress=progress)
                tangency = self.derive("tangency", find, problem, *goal)
            fit = self.derive("fit", partial(_fit, progress=progress), problem, eps)
            return Scene(problem, fit, trace, tangency)

        return compute

    def findings(self) -> Callable[[ProgressCallback | None], Findings]:
        """A job for held-out loss and the rule's choice."""
        asked, unpriced = self.question(), self._unpriced

        def compute(progress: ProgressCallback | None) -> Findings:
            validation = None
            try:
                validate = partial(_validate, progress=progress)
                validation = self.derive("validation", validate, *asked[:3])
                choice = self._choose(asked, unpriced, progress) or validation
            except InputError as refusal:
                return Findings(asked, validation, None, plain_message(refusal))
            return Findings(asked, validation, choice)

        return compute

    def _choose(self, asked: Question, unpriced: Problem, progress: ProgressCallback | None) -> Any:
        """None if plain cross-validation is the answer."""
        problem, folds, seed, rule, search_kappa, confidence = asked
        if rule == "profile":
            return profile_radius(problem, confidence=confidence, seed=seed)
        if rule == "coverage":
            trials = self.derive(
                "calibration",
                lambda _, level, seed: calibrate_radius(
                    problem, confidence=level, seed=seed, progress=progress
                ),
                problem,
                max(confidence, SHARED_CONFIDENCE),
                seed,
            )
            eps = next(map(float, trials.radii[trials.coverage >= confidence]), None)
            return replace(trials, eps=eps, confidence=confidence)
        if not search_kappa:
            return None
        search = partial(_validate, kappas=candidate_kappas(unpriced), progress=progress)
        return self.derive("search", search, unpriced, folds, seed)


def _priced(problem: Problem, kappa: float) -> Problem:
    return problem.replace(kappa=kappa)


def _fit(problem: Problem, eps: float, progress: ProgressCallback | None) -> Fit:
    return solve(problem.replace(eps=eps), progress=progress)


def _trace(problem: Problem, progress: ProgressCallback | None) -> RadiusTrace:
    radii = default_radii(problem)
    critical = solve_path(problem, radii[-1:]).critical_radius
    if critical and critical < math.inf:  # the path turns fastest just before it
        radii = np.append(radii, critical * np.geomspace(0.3, 1, 9))
    return trace_radius(problem, radii, held_out=0, progress=progress)


def _validate(problem: Problem, folds: int, seed: int, **options: Any) -> CrossValidation:
    return cross_validate(problem, folds=folds, seed=seed, **options)
