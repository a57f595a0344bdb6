"""Real shifts to choose from: each group of rows against the rest, or a second data set."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...problem.checks import Array, Indices
from ...problem.errors import InputError
from ...problem.fit import Fit
from ...problem.metric import spreads
from ...problem.problem import Problem
from ..dataset import Dataset
from ..files.phrases import quoted
from .scoring import ordinary_fit
from .shift import Comparison, compare, read_shifted, retrain

THIRDS = ("low", "middle", "high")


@dataclass(frozen=True, eq=False)
class Shift:
    """Rows to judge on, and the problem to train on. Nothing in it depends on the ball.

    Attributes:
        base: The whole data's problem at ε = 0.
        training_rows: None for all of them.
    """

    name: str
    base: Problem
    training_rows: Indices | None
    features: Array
    targets: Array

    def training(self, problem: Problem) -> Problem:
        return problem if self.training_rows is None else problem.take(self.training_rows)

    def compare(self, fit: Fit) -> Comparison:
        trained = fit if self.training_rows is None else retrain(fit, self.training(fit.problem))
        return compare(trained, self._ordinary, self.features, self.targets)

    @cached_property
    def drift(self) -> Array:
        """How far each feature's mean moves, in training standard deviations."""
        X = self._ordinary.problem.X
        return (self.features.mean(axis=0) - X.mean(axis=0)) / spreads(X)

    @cached_property
    def _ordinary(self) -> Fit:
        return ordinary_fit(self.training(self.base))


def group_shifts(base: Problem, data: Dataset, column: str) -> list[Shift]:
    """One for each group of a group column, or each third of a feature, that can be held out."""
    shifts = list(_held_out(base, *_group_codes(data, column)))
    if not shifts:
        raise InputError(
            "group", f"{quoted(column)} has no group that leaves enough to train on without it"
        )
    return shifts


def second_shift(base: Problem, second: Dataset) -> list[Shift]:
    return [Shift(second.name, base, None, *read_shifted(base, second.X, second.y))]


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
        if shifted.any() and len(rest) > 1 and (np.ptp(rest) > 0 or not base.loss.classifies):
            rows = np.flatnonzero(~shifted)
            yield Shift(str(name), base, rows, base.X[shifted], base.targets[shifted])
