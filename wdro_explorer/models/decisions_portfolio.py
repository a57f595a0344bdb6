"""A portfolio at one radius, beside the path of weights, which does not depend on that radius."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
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
    """`path` has a row of weights for each of `radii`. In a `partial` scene, for the first few."""

    returns: Dataset
    radii: Array
    fit: PortfolioFit
    worst: WorstScenarios
    data_risk: TailRisk
    worst_risk: TailRisk
    floor: WallEffect | None
    path: Array
    validation: "CrossValidation | None" = None
    partial: bool = False


class Study:
    """The work that all radii share. An interrupted path goes on from where it stopped."""

    def __init__(self, returns: Dataset, problem: Portfolio) -> None:
        self.returns, self.problem = returns, problem
        self.radii, self._path = np.array(markets.radii(returns)), np.empty((0, problem.d))
        self._validation: CrossValidation | None = None
        self._latest: PortfolioScene | None = None

    def scene(self, eps: float, validate: bool, progress: ProgressCallback) -> PortfolioScene:
        """Where solves are slow each call does one piece of work, the portfolio at `eps` first."""
        if validate and self.problem.n <= FOLDS:
            raise InputError("validate", f"needs more than {FOLDS} periods")
        if self._latest is None or self._latest.fit.problem.eps != eps:
            self._latest = self._at(eps, progress)
        elif self._is_partial(validate):
            self._advance(progress)
        while self._is_partial(validate) and not markets.is_slow(self.returns):
            self._advance(progress)
        validation, partial = self._validation if validate else None, self._is_partial(validate)
        return replace(self._latest, path=self._path, validation=validation, partial=partial)

    def _is_partial(self, validate: bool) -> bool:
        return len(self._path) < len(self.radii) or (validate and self._validation is None)

    def _advance(self, progress: ProgressCallback) -> None:
        done, total = len(self._path), len(self.radii)
        if done < total:
            problem = self.problem.replace(eps=self.radii[done])
            fit = solve(problem, progress=lambda _: progress(Progress(done, total)))
            self._path = np.vstack([self._path, fit.weights])
        else:
            from ..studies.radius import cross_validate

            radii = self.radii[::2]
            self._validation = cross_validate(self.problem, radii, folds=FOLDS, progress=progress)

    def _at(self, eps: float, progress: ProgressCallback) -> PortfolioScene:
        fit = solve(self.problem.replace(eps=eps), progress=progress)
        worst = worst_scenarios(fit)
        atoms = worst.distribution.atoms
        return PortfolioScene(
            returns=self.returns,
            radii=self.radii,
            fit=fit,
            worst=worst,
            data_risk=fit.risk(self.returns.X),
            worst_risk=fit.risk(atoms.features, atoms.weight),
            floor=None if fit.problem.support is None else wall_effect(fit),
            path=self._path,
        )


def scene(model: "DecisionsModel") -> Callable[[ProgressCallback], PortfolioScene]:
    returns, eps, validate = model.returns, model.eps, model.validate
    shape = model.alpha, model.rho, model.p, model.floor if model.floored else None

    def study_of(returns: Dataset, *shape: Any) -> Study:
        # One problem for each market lets every slider reuse the compiled programme.
        return Study(returns, _shaped(model.derive("portfolio", _portfolio, returns), *shape))

    def compute(progress: ProgressCallback) -> PortfolioScene:
        return model.derive("study", study_of, returns, *shape).scene(eps, validate, progress)

    return compute


def _portfolio(returns: Dataset) -> Portfolio:
    return Portfolio(returns.X, ordered=True)


def _shaped(
    problem: Portfolio, alpha: float, rho: float, p: float, floor: float | None
) -> Portfolio:
    support = None if floor is None else (np.minimum(floor, problem.X.min(axis=0)), math.inf)
    return problem.replace(alpha=alpha, rho=rho, p=p, support=support)
