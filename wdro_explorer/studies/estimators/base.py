"""What every estimator shares: posing problems from arrays, and keeping the models found.

A fitted estimator holds coefficients and settings, never the training rows (but for a kernel's
landmarks), so it stays small and can be pickled.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from ...problem.checks import Array
from ...problem.errors import InputError
from ...problem.fit import Fit
from ...problem.losses import EXACT_LOSSES
from ...problem.problem import Problem
from ..kernels import KERNELS, FeatureMap, Kernel, kernel_features


class Posed(NamedTuple):
    """One problem for each model to fit, on the inputs, and the way into feature space if any."""

    problems: list[Problem]
    kernel: Kernel | None
    feature_map: FeatureMap | None

    def lifted(self) -> list[Problem]:
        if self.feature_map is None:
            return self.problems
        first = self.feature_map.lift(self.problems[0])
        return [first, *(first.replace(y=problem.y) for problem in self.problems[1:])]


@dataclass(eq=False, repr=False)
class Estimator(BaseEstimator, ABC):
    loss: str
    _: KW_ONLY
    p: float = 2
    kappa: float = math.inf
    sigma: Any = None
    fit_intercept: bool = True
    kernel: str = "linear"
    kernel_gamma: float | None = None
    n_components: int = 100
    solver: str = "auto"
    random_state: Any = 0

    @abstractmethod
    def _read_training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[Array, list[NDArray[Any]]]:
        """The validated features, and the y of each model to fit."""

    @abstractmethod
    def _pick_model(self, y: NDArray[Any], positive_class: Any) -> tuple[int, NDArray[Any]]:
        """The index of the model that `positive_class` names, and y as that model sees it."""

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coef_")

    def _pose(self, X: ArrayLike, y: ArrayLike) -> Posed:
        # A failed fit must not leave the old model looking current.
        self.__dict__.pop("coef_", None)
        self._check_names()
        features, (first_y, *other_ys) = self._read_training_data(X, y)
        first = Problem(
            features,
            first_y,
            loss=self.loss,
            p=self.p,
            kappa=self.kappa,
            sigma=self.sigma,
            fit_intercept=self.fit_intercept,
        )
        problems = [first, *(first.replace(y=other_y) for other_y in other_ys)]
        if self.kernel == "linear":
            return Posed(problems, None, None)
        kernel = Kernel(self.kernel, self.kernel_gamma, self.n_components, self._seed())
        return Posed(problems, kernel, kernel_features(first, kernel))

    def _keep_models(self, posed: Posed, fits: Sequence[Fit]) -> None:
        coefficients = np.array([fit.theta for fit in fits])
        intercepts = [fit.intercept for fit in fits]
        self.feature_map_ = posed.feature_map
        self.coef_ = coefficients if is_classifier(self) else coefficients[0]
        self.intercept_ = np.array(intercepts) if is_classifier(self) else intercepts[0]

    def _scores(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        features = validate_data(self, X, reset=False, dtype=np.float64)
        if self.feature_map_ is not None:
            features = self.feature_map_(features)
        return features @ self.coef_.T + self.intercept_

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _check_names(self) -> None:
        classifies = is_classifier(self)
        losses = [name for name, loss in EXACT_LOSSES.items() if loss.classifies == classifies]
        for argument, names in {"loss": losses, "kernel": ["linear", *KERNELS]}.items():
            given = getattr(self, argument)
            if given not in names:
                raise InputError(argument, f"must be one of {', '.join(names)}, not {given!r}")


def per_model(values: Sequence[Any]) -> Any:
    """The one model's value, or an array with an entry for each class."""
    return values[0] if len(values) == 1 else np.array(values)
