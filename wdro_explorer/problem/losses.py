"""Losses, each a function ℓ(t) of one number.

For a classifier t is the margin y(θ·x + b), with y = ±1. For regression it is the residual
θ·x + b − y. Everything else asks a loss for what it needs and never looks at its name.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.special import expit

from .checks import Array
from .errors import InputError

Task = Literal["classification", "regression"]
Curve = Callable[[Array], Array]


class Piece(NamedTuple):
    """The line slope·t + offset."""

    slope: float
    offset: float


@dataclass(frozen=True, kw_only=True)
class Loss:
    """A non-negative loss ℓ(t) with its derivatives, applied elementwise to arrays.

    A loss of your own needs `value` and `slope`, and `curvature` (ℓ″) if it has one. `tail` is the
    limit of ℓ(t)/t² far from 0: leave it at 0 unless the loss grows quadratically.
    """

    value: Curve = field(repr=False)
    slope: Curve = field(repr=False)
    curvature: Curve | None = field(default=None, repr=False)
    name: str = "custom"
    title: str = field(default="loss", repr=False)
    latex: str = field(default=r"\ell(t)", repr=False)
    task: Task = "regression"
    convex: bool = False
    tail: float = 0.0

    def __post_init__(self) -> None:
        if self.task not in ("classification", "regression"):
            raise InputError("task", f"must be 'classification' or 'regression', not {self.task!r}")

    @property
    def classifies(self) -> bool:
        return self.task == "classification"

    @property
    def natural_power(self) -> int:
        """The exponent of the ground cost that this loss is usually paired with."""
        return 2

    def argument(self, scores: Array, targets: Array) -> Array:
        """The margins or residuals t of samples with these scores θ·x + b."""
        return targets * scores if self.classifies else scores - targets


@dataclass(frozen=True, kw_only=True)
class LipschitzLoss(Loss):
    """A convex loss whose steepest slope is 1: smooth, or else the maximum of its `pieces`.

    `conic` builds the same loss from cvxpy's atoms, given that module and an expression.
    """

    conic: Callable[[Any, Any], Any] = field(repr=False)
    pieces: tuple[Piece, ...] = field(default=(), repr=False)
    convex: bool = True

    @property
    def natural_power(self) -> int:
        return 1


@dataclass(frozen=True, kw_only=True)
class SquaredLoss(Loss):
    """ℓ(t) = t², whose worst case under a squared cost has a closed form."""

    convex: bool = True
    tail: float = 1.0


HINGE = LipschitzLoss(
    name="svm",
    title="hinge loss",
    latex=r"\max(0, 1 - t)",
    task="classification",
    value=lambda t: np.maximum(0.0, 1.0 - t),
    slope=lambda t: np.where(t < 1.0, -1.0, 0.0),
    pieces=(Piece(0.0, 0.0), Piece(-1.0, 1.0)),
    conic=lambda cp, t: cp.pos(1 - t),
)
LOGISTIC = LipschitzLoss(
    name="logistic",
    title="logistic loss",
    latex=r"\log(1 + e^{-t})",
    task="classification",
    value=lambda t: np.log1p(np.exp(-np.abs(t))) + np.maximum(-t, 0.0),
    slope=lambda t: -expit(-t),
    curvature=lambda t: expit(t) * expit(-t),
    conic=lambda cp, t: cp.logistic(-t),
)
ABSOLUTE = LipschitzLoss(
    name="lad",
    title="absolute error",
    latex=r"|t|",
    value=np.abs,
    slope=np.sign,
    pieces=(Piece(1.0, 0.0), Piece(-1.0, 0.0)),
    conic=lambda cp, t: cp.abs(t),
)
SQUARED = SquaredLoss(
    name="ols",
    title="squared error",
    latex=r"t^2",
    value=np.square,
    slope=lambda t: 2.0 * t,
    curvature=lambda t: np.full_like(t, 2.0),
)
WELSCH = Loss(
    name="welsch",
    title="Welsch loss",
    latex=r"1 - e^{-t^2/2}",
    value=lambda t: -np.expm1(-0.5 * t * t),
    slope=lambda t: t * np.exp(-0.5 * t * t),
    curvature=lambda t: (1.0 - t * t) * np.exp(-0.5 * t * t),
)

LOSSES = {loss.name: loss for loss in (HINGE, LOGISTIC, ABSOLUTE, SQUARED, WELSCH)}
EXACT_LOSSES = {
    name: loss for name, loss in LOSSES.items() if isinstance(loss, LipschitzLoss | SquaredLoss)
}


def find_loss(loss: str | Loss) -> Loss:
    if isinstance(loss, Loss):
        return loss
    if isinstance(loss, str) and loss in LOSSES:
        return LOSSES[loss]
    raise InputError("loss", f"must be one of {', '.join(LOSSES)}, or a Loss, not {loss!r}")
