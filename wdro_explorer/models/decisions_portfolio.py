"""A portfolio at one radius, beside the path of weights, which does not depend on that radius."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..methods.solving import solve
from ..problem.checks import Array
from ..problem.decisions import Portfolio, PortfolioFit
from ..problem.decisions.portfolio import TailRisk
from ..problem.errors import InputError
from ..problem.progress import Progress, ProgressCallback
from ..studies.dataset import Dataset
from ..studies.decisions import WallEffect, WorstScenarios, wall_effect, worst_scenarios
from . import decisions_markets as markets

if TYPE_CHECKING:
    from ..studies.radius import CrossValidation
    from .decisions import DecisionsModel

FOLDS = 4


@dataclass(frozen=True, eq=False, kw_only=True)
class PortfolioScene:
    """`path` has a row of weights for each of `radii`."""

    returns: Dataset
    radii: Array
    path: Array
    fit: PortfolioFit
    worst: WorstScenarios
    data_risk: TailRisk
    worst_risk: TailRisk
    floor: WallEffect | None
    validation: "CrossValidation | None"


class Study:
    """The work that all radii share. An interrupted path goes on from where it stopped."""

    def __init__(self, returns: Dataset, problem: Portfolio) -> None:
        self.problem, self.radii = problem, np.array(markets.radii(returns))
        self._weights: list[Array] = []
        self._validation: CrossValidation | None = None

    def path(self, progress: ProgressCallback) -> Array:
        def report(_: object) -> None:
            progress(Progress(len(self._weights), len(self.radii)))

        for eps in self.radii[len(self._weights) :]:
            self._weights.append(solve(self.problem.replace(eps=eps), progress=report).weights)
        return np.array(self._weights)

    def validation(self, progress: ProgressCallback) -> "CrossValidation":
        from ..studies.radius import cross_validate

        if self.problem.n <= FOLDS:
            raise InputError("validate", f"needs more than {FOLDS} periods")
        if self._validation is None:
            radii = self.radii[::2]
            self._validation = cross_validate(self.problem, radii, folds=FOLDS, progress=progress)
        return self._validation


def scene(model: "DecisionsModel") -> Callable[[ProgressCallback], PortfolioScene]:
    returns, eps, validate = model.returns, model.eps, model.validate
    shape = model.alpha, model.rho, model.p, model.floor if model.floored else None

    def study_of(returns: Dataset, *shape: Any) -> Study:
        # One problem for each market lets every slider reuse the compiled programme.
        return Study(returns, _shaped(model.derive("portfolio", _portfolio, returns), *shape))

    def compute(progress: ProgressCallback) -> PortfolioScene:
        study = model.derive("study", study_of, returns, *shape)
        path = study.path(progress)
        validation = study.validation(progress) if validate else None
        fit = solve(study.problem.replace(eps=eps), progress=progress)
        worst = worst_scenarios(fit)
        atoms = worst.distribution.atoms
        return PortfolioScene(
            returns=returns,
            radii=study.radii,
            path=path,
            fit=fit,
            worst=worst,
            data_risk=fit.risk(returns.X),
            worst_risk=fit.risk(atoms.features, atoms.weight),
            floor=None if fit.problem.support is None else wall_effect(fit),
            validation=validation,
        )

    return compute


def _portfolio(returns: Dataset) -> Portfolio:
    return Portfolio(returns.X, ordered=True)


def _shaped(
    problem: Portfolio, alpha: float, rho: float, p: float, floor: float | None
) -> Portfolio:
    support = None if floor is None else (np.minimum(floor, problem.X.min(axis=0)), math.inf)
    return problem.replace(alpha=alpha, rho=rho, p=p, support=support)
