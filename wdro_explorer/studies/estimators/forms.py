"""The ways to set how robust a model is: give ε, cross-validate it, or give a target loss."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import check_cv
from sklearn.utils.validation import check_is_fitted, validate_data

from ...methods.satisficing import satisfice
from ...methods.solving import evaluate, solve
from ...methods.worst_case.recovery import worst_distribution
from ...problem.distribution import Distribution
from ...problem.errors import InputError
from ...problem.problem import Problem
from ..radius import cross_validate
from .base import Estimator, Posed, per_model

ASYMPTOTIC_OPTIONS = tuple(worst_distribution.__kwdefaults__ or ())
DEFAULT_SLACK = 0.1
"""Unlike τ, a slack has a meaning even when some class can be separated perfectly."""


class WithinBall(Estimator):
    """A form whose models have the least worst-case loss within some radius."""

    @property
    def robust_obj(self) -> Any:
        """`worst_case_loss_`, but its square root for squared error."""
        check_is_fitted(self)
        return self.worst_case_loss_ ** (1 / self._settings[0]["power"])

    def worst_distribution(
        self,
        X: ArrayLike,
        y: ArrayLike,
        asymptotic_options: Mapping[str, Any] | None = None,
        *,
        positive_class: Any = None,
    ) -> Distribution:
        """The fitted model's certified worst case in the ball around these rows. It never refits.

        The ball has the ε, κ and Σ of the fit.

        Args:
            asymptotic_options: Keywords of `wdro_explorer.worst_distribution`.
            positive_class: With several classes, the one whose model to attack. The atoms'
                labels then say whether they belong to it.
        """
        check_is_fitted(self)
        if self.feature_map_ is not None:
            raise InputError(
                "kernel",
                "must be 'linear' for worst_distribution: a kernel model's ball lies in feature "
                "space, where the worst case's atoms match no inputs",
            )
        options = dict(asymptotic_options or {})
        for name in options.keys() - set(ASYMPTOTIC_OPTIONS):
            raise InputError(
                "asymptotic_options", f"can hold {', '.join(ASYMPTOTIC_OPTIONS)}, but not {name!r}"
            )
        features, given_y = validate_data(self, X, y, reset=False, dtype=np.float64)
        index, model_y = self._pick_model(given_y, positive_class)
        problem = Problem(features, model_y, **self._settings[index])
        theta, intercept = np.atleast_2d(self.coef_)[index], np.atleast_1d(self.intercept_)[index]
        return worst_distribution(evaluate(problem, theta, intercept), **options)

    def _solve(self, posed: Posed, balls: Sequence[dict[str, Any]]) -> None:
        """Fit each problem, with the ε and perhaps κ in its entry of `balls`."""
        fits = [
            solve(problem.replace(**ball), solver=self.solver)
            for problem, ball in zip(posed.lifted(), balls, strict=True)
        ]
        self._settings = [_settings_of(fit.problem) for fit in fits]
        self.worst_case_loss_ = per_model([fit.value for fit in fits])
        self.lower_bound_ = per_model([fit.lower_bound for fit in fits])
        self.no_minimiser_ = per_model([fit.no_minimiser for fit in fits])
        self._keep_models(posed, fits)


@dataclass(eq=False, repr=False, kw_only=True)
class GivenRadius(WithinBall):
    eps: float = 0.1

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        posed = self._pose(X, y)
        self._solve(posed, [{"eps": self.eps}] * len(posed.problems))
        return self


@dataclass(eq=False, repr=False, kw_only=True)
class CrossValidatedRadius(WithinBall):
    radii: Any = 30
    kappas: Any = None
    cv: Any = 5
    n_jobs: int | None = None

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`groups` goes to `cv`, which must then be a splitter that uses it."""
        posed = self._pose(X, y)
        is_count = isinstance(self.cv, Integral)
        if is_count and groups is not None:
            raise InputError("cv", "must be a splitter such as GroupKFold when groups are given")
        folds = self.cv if is_count else list(check_cv(self.cv).split(X, y, groups))
        searches = [
            cross_validate(
                problem,
                self.radii,
                kappas=self.kappas,
                folds=folds,
                seed=self._seed(),
                kernel=posed.kernel,
                n_jobs=self.n_jobs,
            )
            for problem in posed.problems
        ]
        self.cross_validation_ = searches[0] if len(searches) == 1 else searches
        self.eps_ = per_model([search.eps for search in searches])
        self.kappa_ = per_model([search.kappa for search in searches])
        self._solve(posed, [{"eps": search.eps, "kappa": search.kappa} for search in searches])
        return self


@dataclass(eq=False, repr=False, kw_only=True)
class GivenTarget(Estimator):
    tau: float | None = None
    target: float | None = None
    slack: float | None = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        posed = self._pose(X, y)
        has_goal = any(goal is not None for goal in (self.tau, self.target, self.slack))
        slack = self.slack if has_goal else DEFAULT_SLACK
        results = [
            satisfice(problem, self.tau, target=self.target, slack=slack, solver=self.solver)
            for problem in posed.lifted()
        ]
        self.fragility_ = per_model([result.fragility for result in results])
        self.target_ = per_model([result.target for result in results])
        self._keep_models(posed, [result.fit for result in results])
        return self


def _settings_of(problem: Problem) -> dict[str, Any]:
    """The arguments that pose `problem` on other rows, with Σ fixed at its present estimate."""
    metric = problem.cost.metric
    return {
        "loss": problem.loss.name,
        "eps": problem.eps,
        "p": problem.p,
        "kappa": problem.kappa,
        "sigma": metric.root**2 if metric.is_diagonal else metric.matrix,
        "power": problem.power,
        "fit_intercept": problem.fit_intercept,
    }
