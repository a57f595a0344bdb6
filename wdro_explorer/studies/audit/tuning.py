"""Learning again, from one split's training rows, the settings that were learned from all rows."""

from dataclasses import dataclass, field

import joblib

from ...problem.problem import Problem
from ...problem.progress import ProgressCallback
from ..decisions.wall import wall_around
from ..radius import tune_radius


@dataclass(frozen=True, eq=False)
class Tuning:
    """A `Tuner` for the splits of one problem. It searches each set of training rows once.

    Attributes:
        radius: Whether to cross-validate ε.
        wall: The margin of a wall to build around the training rows, if any.
    """

    radius: bool
    wall: float | None
    _radii: dict[str, float] = field(default_factory=dict)

    def __call__(self, training: Problem, progress: ProgressCallback | None = None) -> Problem:
        if self.radius:
            rows = joblib.hash((training.X, training.targets))
            if rows not in self._radii:
                self._radii[rows] = tune_radius(
                    training.replace(support=None), progress=progress
                ).eps
            training = training.replace(eps=self._radii[rows])
        if self.wall is None:
            return training
        return training.replace(support=wall_around(training, self.wall))
