"""Losses, each a function ℓ(t) of one number.

For a classifier t is the margin y(θ·x + b), with y = ±1. For regression it is the residual
θ·x + b − y. Everything else asks a loss for what it needs and never looks at its name.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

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

    def __reduce_ex__(self, protocol: Any) -> Any:
        """A bundled loss is pickled by name, since its formulas are lambdas."""
        if LOSSES.get(self.name) is self:
            return find_loss, (self.name,)
        return super().__reduce_ex__(protocol)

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

    Attributes:
        conic: Builds the same loss from cvxpy's atoms, given that module and an expression.
        conjugate: The maximum over t of a·t − (1 − f)ℓ(t) − fℓ(−t), given slopes a and flipped
            shares f. It is finite while a − f lies in `slope_range`.
        best_constant: The score with the least mean loss on these targets.
        flipped: The piece that a flipped label adds to the maximum. A smooth loss gains it on top.
    """

    conic: Callable[[Any, Any], Any] = field(repr=False)
    conjugate: Callable[[Array, Array], Array] = field(repr=False)
    slope_range: tuple[float, float] = field(repr=False)
    best_constant: Callable[[Array], float] = field(repr=False)
    pieces: tuple[Piece, ...] = field(default=(), repr=False)
    flipped: Piece | None = field(default=None, repr=False)
    convex: bool = True

    @property
    def natural_power(self) -> int:
        return 1


@dataclass(frozen=True, kw_only=True)
class SquaredLoss(Loss):
    """ℓ(t) = t², whose worst case under a squared cost has a closed form."""

    best_constant: Callable[[Array], float] = field(default=np.mean, repr=False)
    convex: bool = True
    tail: float = 1.0


def _logistic_curvature(t: Array) -> Array:
    odds = np.exp(-np.abs(t))
    return odds / (1.0 + odds) ** 2


def _median(values: Array) -> float:
    middle = [(len(values) - 1) // 2, len(values) // 2]
    return float(np.partition(values, middle)[middle].sum() / 2)


def _negative_entropy(chance: Array) -> Array:
    chance = np.clip(chance, 1e-300, 1 - 1e-16)
    return chance * np.log(chance) + (1 - chance) * np.log1p(-chance)


HINGE = LipschitzLoss(
    name="svm",
    title="hinge loss",
    latex=r"\max(0, 1 - t)",
    task="classification",
    value=lambda t: np.maximum(0.0, 1.0 - t),
    slope=lambda t: np.where(t < 1.0, -1.0, 0.0),
    pieces=(Piece(0.0, 0.0), Piece(-1.0, 1.0)),
    conic=lambda cp, t: cp.pos(1 - t),
    conjugate=lambda a, f: np.abs(a + 1 - 2 * f) - 1,
    slope_range=(-1.0, 0.0),
    best_constant=lambda y: np.sign(y.mean()),
    flipped=Piece(1.0, 1.0),
)
LOGISTIC = LipschitzLoss(
    name="logistic",
    title="logistic loss",
    latex=r"\log(1 + e^{-t})",
    task="classification",
    value=lambda t: np.log1p(np.exp(-np.abs(t))) + np.maximum(-t, 0.0),
    slope=lambda t: -1.0 / (1.0 + np.exp(np.minimum(t, 700.0))),
    curvature=_logistic_curvature,
    conic=lambda cp, t: cp.logistic(-t),
    conjugate=lambda a, f: _negative_entropy(f - a),
    slope_range=(-1.0, 0.0),
    best_constant=lambda y: 2 * np.arctanh(y.mean()),
    flipped=Piece(1.0, 0.0),
)
ABSOLUTE = LipschitzLoss(
    name="lad",
    title="absolute error",
    latex=r"|t|",
    value=np.abs,
    slope=np.sign,
    pieces=(Piece(1.0, 0.0), Piece(-1.0, 0.0)),
    conic=lambda cp, t: cp.abs(t),
    conjugate=lambda a, f: np.zeros_like(a),
    slope_range=(-1.0, 1.0),
    best_constant=_median,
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
