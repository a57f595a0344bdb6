"""Learning again, from one split's training rows, the settings that were learned from all rows."""

from dataclasses import dataclass, field

import joblib

from ...problem.problem import Problem
from ...problem.progress import ProgressCallback
from ..decisions.wall import wall_around
from ..radius import tune_radius
from ..radius.grid import candidate_kappas


@dataclass(frozen=True, eq=False)
class Tuning:
    """A `Tuner` for the splits of one problem. It searches each set of training rows once.

    Attributes:
        radius: Whether to cross-validate ε.
        kappa: Whether that search covers κ too.
        wall: The margin of a wall to build around the training rows, if any.
    """

    radius: bool
    kappa: bool
    wall: float | None
    _chosen: dict[str, dict[str, float]] = field(default_factory=dict)

    def __call__(self, training: Problem, progress: ProgressCallback | None = None) -> Problem:
        if self.radius:
            rows = joblib.hash((training.X, training.targets))
            if rows not in self._chosen:
                kappas = candidate_kappas(training) if self.kappa else None
                best = tune_radius(training.replace(support=None), kappas=kappas, progress=progress)
                self._chosen[rows] = {"eps": best.eps, "kappa": best.kappa}
            training = training.replace(**self._chosen[rows])
        if self.wall is None:
            return training
        return training.replace(support=wall_around(training, self.wall))
