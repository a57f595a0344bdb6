"""What every problem has: samples, and a Wasserstein ball around them."""

import copy
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

from .checks import Array, Indices, number
from .cost import GroundCost
from .errors import InputError
from .metric import make_metric
from .samples import in_order_of
from .support import Box, make_support


class Ball(ABC):
    """It never changes: `replace` makes a new one, sharing whatever the change does not affect."""

    data_arguments: ClassVar[tuple[str, ...]]

    X: Array
    feature_names: tuple[str, ...]
    eps: float
    sigma: Any
    cost: GroundCost
    support: Box | None
    _given: dict[str, Any]
    """Every argument but the data, as the user gave it."""

    def replace(self, **changes: Any) -> Self:
        """This problem with some arguments changed."""
        known = [*self.data_arguments, *self._given]
        for name in changes.keys() - known:
            kind = type(self).__name__
            raise InputError(name, f"is not one of {kind}'s arguments: {', '.join(known)}")
        changed = copy.copy(self)
        changed._apply(changes)
        return changed

    def take(self, rows: Indices) -> Self:
        """The same problem on some rows. A rule for Σ is applied again, to those rows alone."""
        part = self.replace(**self._data_of(rows))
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

    @abstractmethod
    def _apply(self, changes: dict[str, Any]) -> None:
        """Take on these arguments, through `_merged` and `_set_ball`."""

    def _data_of(self, rows: Indices) -> dict[str, Any]:
        return {"X": self.X[rows]}

    def _merged(self, changes: dict[str, Any]) -> dict[str, Any]:
        settings = {k: v for k, v in changes.items() if k not in self.data_arguments}
        for name in settings.keys() & {"sigma", "support"}:
            settings[name] = copy.deepcopy(settings[name])
        return vars(self).get("_given", {}) | settings

    def _set_ball(self, given: dict[str, Any], changed: set[str], kappa: float, power: int) -> None:
        state, names = vars(self), self.feature_names
        # Reordered for good, since `take` passes on rows that have no names.
        if changed & {"X", "support"}:
            if isinstance(bounds := given["support"], tuple | list):
                given["support"] = [in_order_of(names, end) for end in bounds]
            state["support"] = make_support(given["support"], self.X, names)
        if "sigma" in given and changed & {"X", "sigma"}:
            given["sigma"] = in_order_of(names, given["sigma"])
        sigma = given.get("sigma")
        metric = make_metric(sigma, self.X) if changed & {"X", "sigma"} else self.cost.metric
        cost = GroundCost(metric, number("p", given.get("p", 1), 1, ends="[]"), kappa, power)
        state.update(_given=given, eps=number("eps", given["eps"], 0), sigma=sigma, cost=cost)

    def __setattr__(self, name: str, value: Any) -> None:
        kind = type(self).__name__
        raise AttributeError(f"a {kind} never changes; use problem.replace({name}=...)")
