"""What decision problems have in common.

The outcome ξ is a row of X. With weights w and a threshold t, the loss is the largest of a few
pieces slopes[k]·(w·ξ) + threshold_slopes[k]·t.
"""

import copy
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Array, Indices, number
from ..cost import GroundCost
from ..distribution import Atoms, Regime
from ..errors import InputError
from ..metric import make_metric
from ..samples import read_features
from ..support import Box, make_support


class DecisionProblem(ABC):
    """Scenarios, a loss and a Wasserstein ball. It never changes: `replace` makes a new one."""

    data_argument: ClassVar[str]
    targets = None

    X: Array
    feature_names: tuple[str, ...]
    eps: float
    sigma: Any
    cost: GroundCost
    support: Box | None
    ordered: bool
    slopes: Array
    threshold_slopes: Array
    typical_slope: float
    """About how much loss a unit of the outcome is worth."""
    _given: dict[str, Any]

    @abstractmethod
    def read_decision(self, theta: Array) -> tuple[Array, float | None]:
        """The weights of a user's decision, and its threshold if that is part of it."""

    @abstractmethod
    def make_fit(self, weights: Array, threshold: float, **results: Any) -> "DecisionFit": ...

    @abstractmethod
    def _read_loss(self, given: dict[str, Any]) -> dict[str, Any]:
        """The checked arguments that shape the loss, and the slopes that follow from them."""

    def replace(self, **changes: Any) -> Self:
        """This problem with some arguments changed. What they do not affect is shared."""
        arguments = [self.data_argument, *self._given]
        for name in changes.keys() - {"X", *arguments}:
            raise InputError(
                name, f"is not one of {type(self).__name__}'s arguments: {', '.join(arguments)}"
            )
        changed = copy.copy(self)
        changed._apply(changes.pop(self.data_argument, changes.pop("X", self)), changes)
        return changed

    def take(self, rows: Indices) -> Self:
        """The same problem on some rows. A named Σ is estimated again, from those rows alone."""
        part = self.replace(X=self.X[rows])
        vars(part)["feature_names"] = self.feature_names
        return part

    @property
    def n(self) -> int:
        return self.X.shape[0]

    @property
    def d(self) -> int:
        return self.X.shape[1]

    @property
    def p(self) -> float:
        return self.cost.p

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
        X, names = read_features(data, self.data_argument)
        series_name = getattr(data, "name", None) if np.ndim(data) == 1 else None
        return X, names if series_name is None else (str(series_name),)

    def _apply(self, data: Any, changes: dict[str, Any]) -> None:
        """Take on these arguments. `data` is a problem where the scenarios stay as they are."""
        state = vars(self)
        given = state.get("_given", {}) | copy.deepcopy(changes)
        new_data = not isinstance(data, DecisionProblem)
        if new_data:
            state["X"], state["feature_names"] = self._read_data(data)
        if new_data or "support" in changes:
            state["support"] = make_support(given["support"], self.X, self.feature_names)
        sigma = given.get("sigma")
        metric = make_metric(sigma, self.X) if new_data or "sigma" in changes else self.cost.metric
        if not isinstance(given["ordered"], bool | np.bool_):
            raise InputError("ordered", "must be True or False")
        state.update(
            self._read_loss(given),
            _given=given,
            eps=number("eps", given["eps"], 0),
            sigma=sigma,
            ordered=bool(given["ordered"]),
            cost=GroundCost(metric, number("p", given.get("p", 1), 1, ends="[]"), math.inf, 1),
        )

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(
            f"a {type(self).__name__} never changes; use problem.replace({name}=...)"
        )

    def __repr__(self) -> str:
        numbers = (f"{k}={v:g}" for k, v in self._given.items() if type(v) in (int, float))
        return f"{type(self).__name__}({self.n} × {self.d}, {', '.join(numbers)})"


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
