"""A named table of samples, ready to pose problems on."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from ..problem.checks import Array
from ..problem.losses import Task
from ..problem.problem import Problem

DEFAULT_LOSS = {"classification": "logistic", "regression": "ols"}


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """Features and targets with their names.

    Attributes:
        y: Targets, or two labels.
        groups: Columns, by name, that split the rows into real subpopulations.
        notes: What was left out or changed on the way from the source, in sentences.
        positive: The label that counts as +1. By default the later in sorted order.
        row_numbers: Each sample's row in the user's file, as their spreadsheet numbers it.
        categories: The values of each encoded column. The first is the baseline, and each other
            has a feature named "column = value". Also the target's, if several became one class.
        reading: The keywords of `read_table` that were given for the user's file.
    """

    name: str
    X: Array = field(repr=False)
    y: NDArray[Any] = field(repr=False)
    feature_names: tuple[str, ...] = field(repr=False)
    target_name: str
    task: Task
    description: str = field(default="", repr=False)
    groups: dict[str, NDArray[Any]] = field(default_factory=dict, repr=False)
    notes: tuple[str, ...] = field(default=(), repr=False)
    positive: str | float | None = field(default=None, repr=False)
    row_numbers: NDArray[Any] | None = field(default=None, repr=False)
    categories: dict[str, list[str]] = field(default_factory=dict, repr=False)
    reading: dict[str, Any] = field(default_factory=dict, repr=False)

    def problem(self, **settings: Any) -> Problem:
        """A `Problem` on this data, with these keyword arguments."""
        features = pd.DataFrame(self.X, columns=list(self.feature_names), copy=False)
        defaults: dict[str, Any] = {"loss": DEFAULT_LOSS[self.task], "positive": self.positive}
        return Problem(features, self.y, **defaults | settings)
