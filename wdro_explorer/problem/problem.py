"""The question: which linear model has the least worst-case loss within budget ε of the data?"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .ball import Ball
from .checks import Array, Indices, flag, number
from .errors import InputError
from .losses import Loss, find_loss
from .samples import read_features, read_labels, read_targets


class Problem(Ball):
    """Data, a loss and a Wasserstein ball. It never changes: `replace` makes a new one.

    Args:
        X: Features, one row per sample.
        y: Targets, or any two labels.
        loss: "svm", "logistic", "lad" or "ols". "welsch" or a `Loss` serves for SGD.
        eps: The mean ground cost that the adversary may spend.
        p: The ground norm ‖Σ^½ Δx‖_p, from 1 to infinity.
        kappa: The price of changing a label or target. Infinity forbids it.
        sigma: None, a vector, a matrix, "standardize", "mahalanobis", or a function of X.
        power: The cost's exponent. By default 1 for "svm", "logistic" and "lad", else 2.
        support: Bounds (lower, upper) that the features must stay within.
        fit_intercept: Whether the score has a constant term, which is never penalised.
        positive: The label that counts as +1. By default the later in sorted order.
    """

    data_arguments = ("X", "y")

    targets: Array
    """y as numbers: ±1 for a classifier."""
    classes: NDArray[Any] | None
    """The labels that are −1 and +1."""
    loss: Loss
    fit_intercept: bool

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
        positive: Any = None,
    ) -> None:
        ball = {
            "eps": eps,
            "p": p,
            "kappa": kappa,
            "sigma": sigma,
            "power": power,
            "support": support,
        }
        model = {"loss": loss, "fit_intercept": fit_intercept, "positive": positive}
        self._apply({"X": X, "y": y, **ball, **model})

    @property
    def y(self) -> NDArray[Any]:
        return self.decode(self.targets)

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
        moves = self.X.take(sources, axis=0)
        return self.cost.of_moves(np.subtract(features, moves, out=moves), changes)

    def _data_of(self, rows: Indices) -> dict[str, Any]:
        return {"X": self.X[rows], "y": self.y[rows]}

    def _apply(self, changes: dict[str, Any]) -> None:
        state, given = vars(self), self._merged(changes)
        loss = find_loss(given["loss"])
        if "X" in changes:
            state["X"], state["feature_names"] = read_features(changes["X"])
        if changes.keys() & {"X", "y", "positive"} or loss.task != self.loss.task:
            y = changes["y"] if "y" in changes else self.y  # noqa: SIM401 (no y exists at first)
            state["targets"], state["classes"] = (
                read_labels(y, self.n, given["positive"])
                if loss.classifies
                else (read_targets(y, self.n), None)
            )
        state.update(loss=loss, fit_intercept=flag("fit_intercept", given["fit_intercept"]))
        kappa, power = _read_kappa(given["kappa"], loss), _read_power(given["power"], loss)
        self._set_ball(given, set(changes), kappa, power)

    def __repr__(self) -> str:
        return (
            f"Problem({self.n} × {self.d}, loss={self.loss.name!r}, eps={self.eps:g}, "
            f"p={self.p:g}, kappa={self.kappa:g}, power={self.power})"
        )


def _read_kappa(kappa: Any, loss: Loss) -> float:
    price = number("kappa", kappa, 0, ends="[]")
    if price < 1e-300 and not loss.classifies:
        raise InputError(
            "kappa", "must be positive for regression: at 0 targets move free and loss is unbounded"
        )
    return price


def _read_power(power: Any, loss: Loss) -> int:
    if power is None:
        return loss.natural_power
    if np.ndim(power) or power not in (1, 2):
        raise InputError("power", f"must be 1 or 2, not {power!r}")
    return int(power)
