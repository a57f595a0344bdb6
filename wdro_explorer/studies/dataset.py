"""A named table of samples, ready to pose problems on."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from ..problem.checks import Array
from ..problem.losses import Task
from ..problem.problem import Problem


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """Features and targets with their names.

    Attributes:
        y: Targets, or two labels of which the later in sorted order is the positive class.
        groups: Columns, by name, that split the rows into real subpopulations.
        notes: What was left out or changed on the way from the source, in sentences.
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

    def problem(self, **settings: Any) -> Problem:
        """A `Problem` on this data, with these keyword arguments."""
        features = pd.DataFrame(self.X, columns=list(self.feature_names), copy=False)
        default_loss = "logistic" if self.task == "classification" else "ols"
        return Problem(features, self.y, **{"loss": default_loss, **settings})
