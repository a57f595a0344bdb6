"""What decision problems have in common.

The outcome ξ is a row of X. With weights w and a threshold t, the loss is the largest of a few
pieces slopes[k]·(w·ξ) + threshold_slopes[k]·t.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..ball import Ball
from ..checks import Array, Indices, flag
from ..distribution import Atoms, Regime
from ..errors import InputError
from ..samples import read_features


class DecisionProblem(Ball):
    """Scenarios, a loss and a Wasserstein ball. It never changes: `replace` makes a new one."""

    targets = None

    ordered: bool
    slopes: Array
    threshold_slopes: Array
    typical_slope: float
    """About how much loss a unit of the outcome is worth."""

    @abstractmethod
    def read_decision(self, theta: Array) -> tuple[Array, float | None]:
        """The weights of a user's decision, and its threshold if that is part of it."""

    @abstractmethod
    def make_fit(self, weights: Array, threshold: float, **results: Any) -> "DecisionFit": ...

    @abstractmethod
    def _read_loss(self, given: dict[str, Any]) -> dict[str, Any]:
        """The checked arguments that shape the loss, and the slopes that follow from them."""

    def transport_costs(self, features: Array, targets: None, sources: Indices) -> Array:
        """The ground cost of reaching each point from the scenario that is its source."""
        return self.cost.of_moves(features - self.X[sources])

    def read_scenarios(self, scenarios: ArrayLike) -> Array:
        """Other outcomes, as rows like X's. A data frame's columns are matched by name."""
        rows, names = read_features(scenarios, "scenarios")
        if rows.shape[1] != self.d:
            raise InputError("scenarios", f"must have {self.d} columns, not {rows.shape[1]}")
        known = self.feature_names
        if hasattr(scenarios, "columns") and names != known and sorted(names) == sorted(known):
            return rows[:, [names.index(name) for name in known]]
        return rows

    def _read_data(self, data: Any) -> tuple[Array, tuple[str, ...]]:
        X, names = read_features(data, self.data_arguments[0])
        series_name = getattr(data, "name", None) if np.ndim(data) == 1 else None
        return X, names if series_name is None else (str(series_name),)

    def _apply(self, changes: dict[str, Any]) -> None:
        state, given, changed = vars(self), self._merged(changes), set(changes)
        for name in changed.intersection(self.data_arguments):
            state["X"], state["feature_names"] = self._read_data(changes[name])
            changed.add("X")
        self._set_ball(given, changed, kappa=math.inf, power=1)
        state.update(self._read_loss(given), ordered=flag("ordered", given["ordered"]))


@dataclass(frozen=True, eq=False, kw_only=True)
class DecisionFit(ABC):
    """A decision, judged on `problem`.

    Attributes:
        theta: The decision as a vector.
        lam: The budget's multiplier: the worst-case loss that one more unit of ε would add.
        value: The decision's worst-case expected loss.
        lower_bound: No decision's worst case is below this. None if it was not solved for.
        solver: The route that found the decision. None if it was not solved for.
        worst_case: The solver's atoms, which `worst_distribution` audits.
    """

    problem: Any = field(repr=False)
    theta: Array
    lam: float
    value: float
    lower_bound: float | None
    solver: str | None
    worst_case: tuple[Regime, Atoms] = field(repr=False)

    def __post_init__(self) -> None:
        self.theta.flags.writeable = False

    @property
    def gap(self) -> float | None:
        """The most by which any other decision could be better."""
        return None if self.lower_bound is None else self.value - self.lower_bound

    @cached_property
    def empirical_loss(self) -> float:
        return float(self.losses(self.problem.X).mean())

    def losses(self, scenarios: ArrayLike, targets: None = None) -> Array:
        """The loss in each scenario."""
        problem, (weights, threshold) = self.problem, self._parts()
        outcomes = problem.read_scenarios(scenarios) @ weights
        return (np.outer(outcomes, problem.slopes) + threshold * problem.threshold_slopes).max(1)

    @abstractmethod
    def payments(self, scenarios: ArrayLike) -> Array:
        """What the decision really pays out in each scenario, before any weight on risk."""

    @abstractmethod
    def _parts(self) -> tuple[Array, float]:
        """The weights w and the threshold t."""
