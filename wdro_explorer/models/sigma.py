"""What the Σ sliders do to a base Σ."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..problem.checks import Array, finite_array
from ..problem.errors import InputError
from ..problem.metric import make_metric


@dataclass(frozen=True, eq=False)
class ReshapedSigma:
    """The rule X ↦ B^½ M B^½, for a base B that may itself be estimated from X.

    M is the diagonal of `weights`, or in the plane the matrix that makes the unit ball `stretch`
    times longer than wide, with its long axis at `rotation` degrees and its area unchanged.
    """

    base: Any
    stretch: float
    rotation: float
    weights: Any

    def __call__(self, X: Array) -> Array:
        metric, d = make_metric(self.base, X), X.shape[1]
        weights = np.ones(d) if self.weights is None else finite_array("weights", self.weights)
        if weights.shape != (d,) or weights.min() <= 0:
            raise InputError("weights", f"must be {d} positive numbers, one for each feature")
        if self.stretch == 1 and metric.is_diagonal:
            return weights * metric.root**2
        shape = np.diag(weights)
        if self.stretch != 1:
            if d != 2:
                raise InputError("stretch", f"needs exactly two features, not {d}; use weights")
            cos, sin = math.cos(math.radians(self.rotation)), math.sin(math.radians(self.rotation))
            axes = np.array([[cos, -sin], [sin, cos]]) * np.sqrt(weights)[:, None]
            shape = axes * [1 / self.stretch, self.stretch] @ axes.T
        return metric.times_root(metric.times_root(shape).T)
