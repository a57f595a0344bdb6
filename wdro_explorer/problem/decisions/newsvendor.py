"""The order of stock with the least worst-case cost of leftovers and of unmet demand.

On an unbounded support the order is the same quantile of demand at every ε. Bounds make it move.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Array, number
from ..errors import InputError
from .base import DecisionFit, DecisionProblem


class Newsvendor(DecisionProblem):
    """One order, chosen against every demand distribution within ε of the data.

    Args:
        demand: One number per period.
        eps: The mean change that the adversary may make to demand, in its own units.
        overage: The cost of each unit ordered and not sold.
        underage: The cost of each unit of demand that goes unmet.
        support: Bounds (lower, upper) on demand.
        ordered: Whether this is a time series, oldest first, which studies must not shuffle.
    """

    data_arguments = ("demand", "X")
    overage: float
    underage: float

    def __init__(
        self,
        demand: ArrayLike,
        *,
        eps: float = 1.0,
        overage: float = 1.0,
        underage: float = 3.0,
        support: Any = None,
        ordered: bool = True,
    ) -> None:
        costs = {"overage": overage, "underage": underage}
        self._apply({"demand": demand, "eps": eps, **costs, "support": support, "ordered": ordered})

    def read_decision(self, theta: Array) -> tuple[Array, float]:
        return np.ones(1), float(theta[0])

    def make_fit(self, weights: Array, threshold: float, **results: Any) -> "NewsvendorFit":
        return NewsvendorFit(problem=self, theta=np.array([threshold]), **results)

    def _read_data(self, data: Any) -> tuple[Array, tuple[str, ...]]:
        X, names = super()._read_data(data)
        if X.shape[1] != 1:
            raise InputError("demand", f"must be one column of numbers, not {X.shape[1]}")
        return X, ("demand",) if names == ("x1",) else names

    def _read_loss(self, given: dict[str, Any]) -> dict[str, Any]:
        overage, underage = (number(k, given[k], 0, ends="()") for k in ("overage", "underage"))
        return {
            "overage": overage,
            "underage": underage,
            "slopes": np.array([-overage, underage]),
            "threshold_slopes": np.array([overage, -underage]),
            "typical_slope": min(overage, underage),
        }


@dataclass(frozen=True, eq=False, kw_only=True)
class NewsvendorFit(DecisionFit):
    @property
    def order(self) -> float:
        return float(self.theta[0])

    def payments(self, scenarios: ArrayLike) -> Array:
        return self.losses(scenarios)

    def _parts(self) -> tuple[Array, float]:
        return np.ones(1), self.order
