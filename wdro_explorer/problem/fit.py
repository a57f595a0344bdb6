"""A linear model together with its worst-case loss and the proof of how good it is."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from numpy.typing import ArrayLike, NDArray

from .checks import Array
from .errors import InputError
from .problem import Problem
from .samples import read_features


@dataclass(frozen=True, eq=False, kw_only=True)
class Fit:
    """The model x ↦ θ·x + intercept, judged on `problem`.

    Attributes:
        lam: The budget's multiplier: the worst-case loss that one more unit of ε would add.
        value: The model's worst-case expected loss.
        lower_bound: No model's worst-case loss is below this. None if the model was not solved for.
        solver: The route that found the model. None if it was not solved for.
        no_minimiser: The infimum is approached only as θ grows without limit, as for logistic loss
            on separable data at ε = 0. This model's loss is within tolerance of that infimum.
    """

    problem: Problem = field(repr=False)
    theta: Array
    intercept: float
    lam: float
    value: float
    lower_bound: float | None = None
    solver: str | None = None
    no_minimiser: bool = False

    def __post_init__(self) -> None:
        self.theta.flags.writeable = False

    @property
    def coef(self) -> dict[str, float]:
        """θ by feature name."""
        return dict(zip(self.problem.feature_names, self.theta.tolist(), strict=True))

    @property
    def gap(self) -> float | None:
        """The most by which any other model could be better."""
        return None if self.lower_bound is None else self.value - self.lower_bound

    @cached_property
    def steepness(self) -> float:
        """L = ‖Σ^-½ θ‖_q."""
        return self.problem.cost.steepness(self.theta)

    @cached_property
    def arguments(self) -> Array:
        """The samples' margins (classifiers) or residuals (regression)."""
        return self.problem.loss.argument(self._scores(self.problem.X), self.problem.targets)

    @cached_property
    def empirical_loss(self) -> float:
        return float(self.problem.loss.value(self.arguments).mean())

    def scores(self, X: ArrayLike) -> Array:
        """θ·x + intercept for each row. A data frame's columns are matched by name."""
        features, names = read_features(X)
        if features.shape[1] != self.problem.d:
            raise InputError("X", f"must have {self.problem.d} columns, not {features.shape[1]}")
        fitted_names = self.problem.feature_names
        if names != fitted_names and sorted(names) == sorted(fitted_names):
            features = features[:, [names.index(name) for name in fitted_names]]
        return self._scores(features)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Predicted targets, or class labels."""
        return self.problem.decode(self.scores(X))

    def losses(self, features: Array, targets: Any) -> Array:
        """The loss at each point, for numeric targets (±1 for a classifier)."""
        loss = self.problem.loss
        return loss.value(loss.argument(self._scores(features), targets))

    def _scores(self, features: Array) -> Array:
        return features @ self.theta + self.intercept
