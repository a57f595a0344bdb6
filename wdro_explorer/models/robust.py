"""The central model: data, a loss and a ball, with the fit and worst case that follow from them."""

import contextlib
import math
from collections.abc import Collection
from typing import Any

import numpy as np
import param

from ..methods.worst_case.escaping import gamma_limit
from ..methods.worst_case.recovery import SMALLEST_GAMMA, candidate_distribution
from ..problem.checks import whole_number
from ..problem.distribution import Distribution
from ..problem.errors import InputError
from ..problem.fit import Fit
from ..problem.losses import EXACT_LOSSES
from ..problem.problem import Problem
from ..studies.dataset import DEFAULT_LOSS, Dataset
from ..studies.datasets import load_dataset
from .settings import Settings
from .sigma import ReshapedSigma
from .solution import Solution


class RobustModel(Settings):
    """Set a parameter and `fit` and `worst_case` follow. Each is computed when first read.

    `data` is a bundled set's name, a `Dataset`, or a pair (X, y). New data of the other task
    brings that task's default loss, and resets the settings that named a row or feature.
    """

    data = param.Parameter("clouds", label="Data", doc="The samples at the centre of the ball.")
    seed = param.Integer(0, bounds=(0, 2**32), label="Seed", doc="Redraws the synthetic samples.")
    loss = param.Selector(
        default="logistic", objects=list(EXACT_LOSSES), label="Loss", doc="What a mistake costs."
    )
    eps = param.Number(
        0.1, bounds=(0, 1e30), label="Radius ε", doc="The adversary's mean transport budget."
    )
    kappa = param.Number(
        math.inf, bounds=(0, None), label="Price κ", doc="The cost of changing a label or target."
    )
    p = param.Number(2.0, bounds=(1, None), label="Norm p", doc="How a move's length is measured.")
    sigma = param.Parameter(
        "standardize", allow_None=True, label="Metric Σ", doc="What a move costs in each direction."
    )
    stretch = param.Number(
        1.0, bounds=(1e-3, 1e3), label="Σ stretch", doc="Makes one direction cheaper to move in."
    )
    rotation = param.Number(
        0.0, bounds=(-360, 360), label="Σ rotation", doc="The cheap direction, in degrees."
    )
    weights = param.Parameter(None, label="Σ weight", doc="Makes this feature dearer to move.")
    gamma = param.Number(
        0.01, bounds=(SMALLEST_GAMMA, 1), label="Sliver γ", doc="Smaller mass, sent further away."
    )
    anchor = param.Integer(None, label="Anchor", doc="The row that escapes; none for the worst.")
    walled = param.Boolean(False, label="Wall", doc="Bounds the features, so nothing escapes.")
    wall = param.Number(
        0.1, bounds=(0, 1e6), label="Wall distance", doc="In standard deviations beyond the data."
    )
    fit_intercept = param.Boolean(True, label="Intercept", doc="A constant term, never penalised.")

    _solution: Solution | None = None

    @property
    def dataset(self) -> Dataset:
        if isinstance(self.data, tuple):
            return self.derive("dataset", _from_pair, self.data, EXACT_LOSSES[self.loss].task)
        if isinstance(self.data, Dataset):
            return self.data
        return self.derive("dataset", load_dataset, self.data, self.seed)

    @property
    def ordinary(self) -> Solution:
        """Empirical risk minimisation on the same data and loss."""
        return self.derive("ordinary", _ordinary, self.dataset, self.loss, self.fit_intercept)

    @property
    def solution(self) -> Solution:
        # Controls read this many times for each change, so even comparing its inputs adds up.
        if self._solution is None:
            self._solution = self._pose()
        return self._solution

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__("_solution", None)
        super().__setattr__(name, value)

    def _pose(self) -> Solution:
        sigma = (self.sigma, self.stretch, self.rotation, self.weights)
        priced = self.derive("priced", _with_sigma, self.ordinary.problem, *sigma)
        bounded = self.derive("bounded", _with_wall, priced, self.wall if self.walled else None)
        return self.derive("solution", _with_ball, bounded, self.eps, self.p, self.kappa)

    @property
    def problem(self) -> Problem:
        return self.solution.problem

    @property
    def fit(self) -> Fit:
        return self.solution.fit()

    @property
    def ordinary_fit(self) -> Fit:
        return self.ordinary.fit()

    @property
    def gamma_used(self) -> float:
        """γ, or its limit where that is smaller."""
        return max(min(self.gamma, gamma_limit(self.problem)), SMALLEST_GAMMA)

    @property
    def worst_case(self) -> Distribution:
        """Q_γ at `gamma_used`, with its audit."""
        return self.derive("worst_case", _candidate, self.fit, self.gamma_used, self.anchor)

    def prepare(self, data: Dataset) -> None:
        """Do now, on any thread, the slow part of setting `data` to a large table."""
        values = {name: getattr(self, name) for name in self.names()} | self._resets_for(data)
        with contextlib.suppress(ValueError):  # setting it will raise this again
            self._rehearsed = RobustModel(**values | {"data": data, "walled": False})._memory

    def check(self) -> None:
        n = self.problem.n
        if self.anchor is not None:
            whole_number("anchor", self.anchor, 0, n - 1)
        if self.walled and not self.can_be_walled:
            raise InputError("walled", "needs svm or lad loss, which have an exact bounded form")

    @property
    def can_be_walled(self) -> bool:
        return bool(getattr(EXACT_LOSSES[self.loss], "pieces", ()))

    def adjustments(self, changed: Collection[str]) -> dict[str, Any]:
        resets: dict[str, Any] = {}
        if "data" in changed and not isinstance(self.data, tuple):
            resets = self._resets_for(self.dataset)
        if self.walled and ("loss" in resets or not self.can_be_walled):
            resets["walled"] = False
        return {name: value for name, value in resets.items() if name not in changed}

    def _resets_for(self, data: Dataset) -> dict[str, Any]:
        n, d = data.X.shape
        stale = {
            "loss": EXACT_LOSSES[self.loss].task != data.task,
            "kappa": self.kappa == 0 and data.task == "regression",
            "sigma": np.ndim(self.sigma) > 0 and len(self.sigma) != d,
            "stretch": self.stretch != 1 and d != 2,
            "weights": np.ndim(self.weights) > 0 and len(self.weights) != d,
            "anchor": self.anchor is not None and self.anchor >= n,
        }
        defaults = {name: self.param[name].default for name in stale}
        defaults["loss"] = DEFAULT_LOSS[data.task]
        return {name: defaults[name] for name in stale if stale[name]}


def _from_pair(pair: tuple[Any, ...], task: Any) -> Dataset:
    if len(pair) != 2:
        raise InputError("data", "must be a bundled set's name, a Dataset or a pair (X, y)")
    read = Problem(*pair, loss=DEFAULT_LOSS[task])
    return Dataset(
        name="your data",
        X=read.X,
        y=read.y,
        feature_names=read.feature_names,
        target_name=str(getattr(pair[1], "name", None) or "y"),
        task=task,
    )


def _ordinary(data: Dataset, loss: str, fit_intercept: bool) -> Solution:
    if EXACT_LOSSES[loss].task != data.task:
        fitting = (name for name, other in EXACT_LOSSES.items() if other.task == data.task)
        raise InputError("loss", f"must be {' or '.join(fitting)} for {data.task}, not {loss}")
    return Solution(data.problem(loss=loss, eps=0, fit_intercept=fit_intercept))


def _with_sigma(
    problem: Problem, base: Any, stretch: float, rotation: float, weights: Any
) -> Problem:
    if stretch == 1 and weights is None:
        return problem.replace(sigma=base)
    return problem.replace(sigma=ReshapedSigma(base, stretch, rotation, weights))


def _with_wall(problem: Problem, distance: float | None) -> Problem:
    if distance is None:
        return problem
    from ..studies.decisions import wall_around  # which brings much of SciPy with it

    return problem.replace(support=wall_around(problem, distance))


def _with_ball(problem: Problem, eps: float, p: float, kappa: float) -> Solution:
    return Solution(problem.replace(eps=eps, p=p, kappa=kappa))


def _candidate(fit: Fit, gamma: float, anchor: int | None) -> Distribution:
    return candidate_distribution(fit, gamma, anchor=anchor)
