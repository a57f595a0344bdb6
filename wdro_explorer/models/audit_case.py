"""One audit's inputs, captured so that a thread can work on them, and what it finds.

The dashboard asks for one finding at a time, and the report for all of them.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..methods.solving import evaluate
from ..methods.worst_case.recovery import worst_distribution
from ..problem.checks import Array, Indices
from ..problem.distribution import Distribution
from ..problem.fit import Fit
from ..problem.problem import Problem
from ..problem.progress import Progress, ProgressCallback
from ..problem.risk import has_closed_form
from ..studies.audit.adversary import adversary_features, adversary_rows, fragile_rows
from ..studies.audit.curves import RiskCurve, risk_curve
from ..studies.audit.groups import Shift, group_shifts, second_shift
from ..studies.audit.scoring import OrdinaryFits
from ..studies.audit.shift import Comparison, ShiftAudit, judge
from ..studies.audit.stress import StressTest, stress_test
from ..studies.audit.transport import wasserstein_distance
from ..studies.audit.tuning import Tuning
from ..studies.dataset import Dataset
from .solution import Solution

Report = ProgressCallback | None

DRAWN_ROWS = 1000
LISTED_ROWS = 6


class Risks(NamedTuple):
    """Both dictionaries hold "robust", "ordinary" and, if one is audited, "given"."""

    fit: Fit
    models: dict[str, Fit]
    curves: dict[str, RiskCurve]


class Usage(NamedTuple):
    """`fragile` is None for regression and with a wall. `drawn` are the rows to plot."""

    fit: Fit
    worst: Distribution
    rows: pd.DataFrame
    features: pd.DataFrame
    fragile: pd.DataFrame | None
    drawn: Indices


class Strain(NamedTuple):
    """`tuned` says that each fold chose its own ε."""

    fit: Fit
    test: StressTest
    tuned: bool


class RealShift(NamedTuple):
    """The audit of the `chosen` shift, among all that `group` offers. That is None for a file."""

    fit: Fit
    group: str | None
    chosen: str
    audit: ShiftAudit
    guarantee: RiskCurve
    drift: Array
    comparisons: dict[str, Comparison]
    tuned: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class Case:
    """`settings` are the shared model's. `given` is a θ and intercept to audit in place of ours.

    `validated` says that ε was cross-validated on all rows, so each split must choose its own.
    `validated_kappa` says the same of κ.
    """

    data: Dataset
    settings: dict[str, Any]
    solution: Solution
    ordinary: Solution
    given: tuple[Any, float] | None
    validated: bool
    validated_kappa: bool
    group: str
    held_out: str
    second: Dataset | None
    derive: Callable[..., Any]

    def fit(self, progress: Report = None) -> Fit:
        """The model under audit."""
        if self.given is None:
            return self.solution.fit(progress)
        return self.derive("given", evaluate, self.solution.problem, *self.given)

    def models(self, progress: Report = None) -> dict[str, Fit]:
        """Each judged on the same ball."""
        plain = self.ordinary.fit(progress)
        ordinary = (self.solution.problem, plain.theta, plain.intercept)
        return ({} if self.given is None else {"given": self.fit()}) | {
            "robust": self.solution.fit(progress),
            "ordinary": self.derive("ordinary", evaluate, *ordinary),
        }

    def worst(self, progress: Report = None) -> Distribution:
        return self.derive("worst", worst_distribution, self.fit(progress))

    def risks(self, progress: Report = None) -> Risks:
        models = self.models(progress)

        def trace(fit: Fit) -> Risks:
            own = risk_curve(fit, progress=progress)
            curves = {
                name: own if model is fit else risk_curve(model, own.radii, progress=progress)
                for name, model in models.items()
            }
            return Risks(fit, models, curves)

        return self.derive("risks", trace, self.fit())

    def usage(self, progress: Report = None) -> Usage:
        fit, worst, numbers = self.fit(progress), self.worst(), self.data.row_numbers
        can_be_fragile = fit.problem.loss.classifies and fit.problem.support is None
        rows = adversary_rows(fit, worst, numbers)
        fragile = fragile_rows(fit, numbers) if can_be_fragile else None
        drawn = _thinned(fit, [table for table in (rows, fragile) if table is not None])
        return Usage(fit, worst, rows, adversary_features(fit, worst), fragile, drawn)

    def strain(self, stress: str, progress: Report = None) -> Strain:
        memory = self.derive("folds", lambda _: OrdinaryFits(), self.ordinary)

        def test(fit: Fit, tuning: Tuning) -> Strain:
            tune = partial(tuning, progress=progress)
            found = stress_test(fit, stress, tune=tune, memory=memory, progress=progress)
            return Strain(fit, found, self.validated)

        return self.derive(stress, test, self.fit(progress), self.tuning)

    @property
    def tuning(self) -> Tuning:
        wall = self.settings["wall"] if self.settings["walled"] else None
        searched = self.validated, self.validated_kappa
        return self.derive("tuning", lambda *_: Tuning(*searched, wall), self.solution, *searched)

    def real_shift(self, progress: Report = None) -> RealShift:
        """Unless one is chosen, the group is that on which the ordinary fit does worst."""
        fit, shifts = self.fit(progress), self._shifts()
        comparisons = self.derive(
            "comparisons", partial(_compare, progress), fit, shifts, self.tuning
        )
        hardest = max(comparisons, key=lambda name: comparisons[name].ordinary.shifted_loss)
        chosen = self.held_out if self.held_out in comparisons else hardest
        shift, comparison = next(s for s in shifts if s.name == chosen), comparisons[chosen]
        trained, cost = (
            self.derive("trained", Shift.train, shift, fit, self.tuning),
            fit.problem.cost,
        )

        def measure(*_: object) -> Any:
            rows = (shift.features, shift.targets)
            return wasserstein_distance(trained.problem, *rows, trained.theta, progress)

        distance = self.derive("distance", measure, shift, cost.metric, cost.p, cost.kappa)
        radii = _radii_up_to(trained.problem, distance.upper)
        return RealShift(
            fit,
            self.group if self.second is None else None,
            chosen,
            judge(trained, comparison, distance),
            risk_curve(trained, radii, progress=progress),
            shift.drift(trained.problem),
            comparisons,
            self.validated and self.second is None,
        )

    def _shifts(self) -> list[Shift]:
        if self.second is not None:
            return self.derive("second", second_shift, self.ordinary.problem, self.second)
        return self.derive("groups", group_shifts, self.ordinary.problem, self.data, self.group)


def _thinned(fit: Fit, tables: list[pd.DataFrame]) -> Indices:
    """An even sample along the margin or residual, with the rows that head the tables."""
    n = fit.problem.n
    even = np.argsort(fit.arguments)[np.linspace(0, n - 1, min(n, DRAWN_ROWS)).round().astype(int)]
    return np.unique(np.concatenate([even, *(table.index[:LISTED_ROWS] for table in tables)]))


def _compare(
    progress: Report, fit: Fit, shifts: list[Shift], tuning: Tuning
) -> dict[str, Comparison]:
    comparisons: dict[str, Comparison] = {}
    for shift in shifts:
        if progress:
            progress(Progress(len(comparisons), len(shifts)))
        comparisons[shift.name] = shift.compare(fit, partial(tuning, progress=progress))
    return comparisons


def _radii_up_to(problem: Problem, distance: float) -> Array:
    top = 1.15 * max(distance if distance < math.inf else 4 * problem.eps, problem.eps) or 1.0
    shares = np.linspace(0, 1, 40 if has_closed_form(problem) else 6) ** 2
    return np.append(top * shares, problem.eps)
