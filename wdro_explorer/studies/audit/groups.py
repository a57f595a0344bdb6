"""Real shifts to choose from: each group of rows against the rest, or a second data set."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...problem.checks import Array
from ...problem.errors import InputError
from ...problem.fit import Fit
from ...problem.metric import spreads
from ...problem.problem import Problem
from ..dataset import Dataset
from ..files.phrases import quoted
from ..radius.splits import Tuner, training_part
from .scoring import OrdinaryFits
from .shift import Comparison, compare, read_shifted, retrain

THIRDS = ("low", "middle", "high")


@dataclass(frozen=True, eq=False)
class Shift:
    """Rows to judge on, and which to train on. Nothing in it depends on the ball.

    It keeps no copy of the training rows, of which a dozen groups would make a dozen.
    `training_rows` is None for all of them.
    """

    name: str
    training_rows: NDArray[np.bool_] | None
    features: Array
    targets: Array
    _plain: OrdinaryFits = field(default_factory=OrdinaryFits)

    def train(self, fit: Fit, tune: Tuner) -> Fit:
        if self.training_rows is None:
            return fit
        return retrain(fit, training_part(fit.problem, np.flatnonzero(self.training_rows), tune))

    def compare(self, fit: Fit, tune: Tuner) -> Comparison:
        trained = self.train(fit, tune)
        plain = self._plain.fit(self.name, trained.problem)
        return compare(trained, plain, self.features, self.targets)

    def drift(self, training: Problem) -> Array:
        """How far each feature's mean moves, in training standard deviations, which may be 0."""
        X = training.X
        move = (self.features - X[0]).mean(axis=0) - (X - X[0]).mean(axis=0)
        unseen = (np.ptp(X, axis=0) == 0) & (move != 0)
        return np.where(unseen, np.copysign(np.inf, move), move / spreads(X))


def group_shifts(base: Problem, data: Dataset, column: str) -> list[Shift]:
    """One for each group of a group column, or each third of a feature, that can be held out."""
    shifts = list(_held_out(base, *_group_codes(data, column)))
    if not shifts:
        raise InputError(
            "group", f"{quoted(column)} has no group that leaves enough to train on without it"
        )
    return shifts


def second_shift(base: Problem, second: Dataset) -> list[Shift]:
    return [Shift(second.name, None, *read_shifted(base, second.X, second.y))]


def third_marks(values: Array) -> Array:
    """The largest values that count as low, and as middle."""
    return np.quantile(values, [1 / 3, 2 / 3])


def _group_codes(data: Dataset, column: str) -> tuple[Any, NDArray[Any]]:
    if column in data.groups:
        return np.unique(data.groups[column].astype(str), return_inverse=True)
    values = data.X[:, data.feature_names.index(column)]
    return THIRDS, np.searchsorted(third_marks(values), values)


def _held_out(base: Problem, names: Any, codes: NDArray[Any]) -> Iterator[Shift]:
    for code, name in enumerate(names):
        shifted = codes == code
        rest = base.targets[~shifted]
        fewest = min(np.sum(rest < 0), np.sum(rest > 0)) if base.loss.classifies else len(rest)
        if shifted.any() and fewest > 1:
            yield Shift(str(name), ~shifted, base.X[shifted], base.targets[shifted])
