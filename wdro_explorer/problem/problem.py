"""The question: which linear model has the least worst-case loss within budget ε of the data?"""

import copy
import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .checks import Array, Indices, number
from .cost import GroundCost
from .errors import InputError
from .losses import Loss, find_loss
from .metric import make_metric
from .samples import read_features, read_labels, read_targets
from .support import make_support

SETTINGS = ("loss", "eps", "p", "kappa", "sigma", "power", "support", "fit_intercept")


class Problem:
    """Data, a loss and a Wasserstein ball. It never changes: `replace` makes a new one.

    Args:
        X: Features, one row per sample.
        y: Targets, or any two labels, of which the later in sorted order is +1.
        loss: "svm", "logistic", "lad" or "ols". "welsch" or a `Loss` serves for SGD.
        eps: The mean ground cost that the adversary may spend.
        p: The ground norm ‖Σ^½ Δx‖_p, from 1 to infinity.
        kappa: The price of changing a label or target. Infinity forbids it.
        sigma: None, a vector, a matrix, "standardize" or "mahalanobis".
        power: The cost's exponent. By default 1 for "svm", "logistic" and "lad", else 2.
        support: Bounds (lower, upper) that the features must stay within.
        fit_intercept: Whether the score has a constant term, which is never penalised.
    """

    X: Array
    targets: Array
    """y as numbers: ±1 for a classifier."""
    classes: NDArray[Any] | None
    feature_names: tuple[str, ...]
    loss: Loss
    eps: float
    sigma: Any
    cost: GroundCost
    support: Any
    fit_intercept: bool
    _given: dict[str, Any]

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        loss: str | Loss = "logistic",
        eps: float = 0.1,
        p: float = 2,
        kappa: float = math.inf,
        sigma: Any = None,
        power: int | None = None,
        support: Any = None,
        fit_intercept: bool = True,
    ) -> None:
        settings = (loss, eps, p, kappa, sigma, power, support, fit_intercept)
        self._apply({"X": X, "y": y, **dict(zip(SETTINGS, settings, strict=True))})

    def replace(self, **changes: Any) -> Self:
        """This problem with some arguments changed. What they do not affect is shared."""
        for name in changes.keys() - {"X", "y", *SETTINGS}:
            raise InputError(
                name, f"is not one of Problem's arguments: X, y, {', '.join(SETTINGS)}"
            )
        changed = copy.copy(self)
        changed._apply(changes)
        return changed

    def take(self, rows: Indices) -> Self:
        """The same problem on some rows. A named Σ is estimated again, from those rows alone."""
        part = self.replace(X=self.X[rows], y=self.y[rows])
        vars(part)["feature_names"] = self.feature_names
        return part

    @property
    def n(self) -> int:
        return self.X.shape[0]

    @property
    def d(self) -> int:
        return self.X.shape[1]

    @property
    def y(self) -> NDArray[Any]:
        return self.decode(self.targets)

    @property
    def p(self) -> float:
        return self.cost.p

    @property
    def kappa(self) -> float:
        return self.cost.kappa

    @property
    def power(self) -> int:
        return self.cost.power

    def decode(self, targets: Array) -> NDArray[Any]:
        """Numeric targets in the user's own terms: the class labels, for a classifier."""
        return targets if self.classes is None else self.classes[(targets > 0).astype(int)]

    def transport_costs(self, features: Array, targets: Array | None, sources: Indices) -> Array:
        """The ground cost of reaching each point from the sample that is its source."""
        changes = None if targets is None else targets - self.targets[sources]
        if changes is not None and self.loss.classifies:
            changes = np.sign(changes)
        return self.cost.of_moves(features - self.X[sources], changes)

    def _apply(self, changes: dict[str, Any]) -> None:
        state = vars(self)
        given = state.get("_given", {}) | {k: changes[k] for k in SETTINGS if k in changes}
        loss = find_loss(given["loss"])
        if "X" in changes:
            state["X"], state["feature_names"] = read_features(changes["X"])
        if changes.keys() & {"X", "y"} or loss.task != self.loss.task:
            y = changes["y"] if "y" in changes else self.y  # noqa: SIM401 (no y exists at first)
            state["targets"], state["classes"] = (
                read_labels(y, self.n) if loss.classifies else (read_targets(y, self.n), None)
            )
        for name in changes.keys() & {"sigma", "support"}:
            given[name] = copy.deepcopy(given[name])
        if changes.keys() & {"X", "support"}:
            state["support"] = make_support(given["support"], self.X)
        new_metric = changes.keys() & {"X", "sigma"}
        metric = make_metric(given["sigma"], self.X) if new_metric else self.cost.metric
        if not isinstance(given["fit_intercept"], bool | np.bool_):
            raise InputError("fit_intercept", "must be True or False")
        state.update(
            _given=given,
            loss=loss,
            eps=number("eps", given["eps"], 0),
            sigma=given["sigma"],
            fit_intercept=bool(given["fit_intercept"]),
            cost=GroundCost(
                metric,
                p=number("p", given["p"], 1, ends="[]"),
                kappa=_read_kappa(given["kappa"], loss),
                power=_read_power(given["power"], loss),
            ),
        )

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"a Problem never changes; use problem.replace({name}=...)")

    def __repr__(self) -> str:
        return (
            f"Problem({self.n} × {self.d}, loss={self.loss.name!r}, eps={self.eps:g}, "
            f"p={self.p:g}, kappa={self.kappa:g}, power={self.power})"
        )


def _read_kappa(kappa: Any, loss: Loss) -> float:
    price = number("kappa", kappa, 0, ends="[]")
    if price == 0 and not loss.classifies:
        raise InputError(
            "kappa", "must be positive for regression: at 0 targets move free and loss is unbounded"
        )
    return price


def _read_power(power: Any, loss: Loss) -> int:
    if power is None:
        return loss.natural_power
    if power not in (1, 2):
        raise InputError("power", f"must be 1 or 2, not {power!r}")
    return int(power)
