"""Theorem 2.3 measured: how fast F^β and its gradient graph approach F's as β falls."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...methods.squared_cost.maxima import largest_curvature
from ...problem.checks import Array, finite_array
from ...problem.errors import InputError
from ...problem.kinds import require_kind
from .slices import Line

BETAS = np.geomspace(0.3, 1e-4, 9)


@dataclass(frozen=True, eq=False, kw_only=True)
class Convergence:
    """Distances along one line, for each of `betas`.

    Attributes:
        value_error: The largest |F^β − F|.
        graph_distance: The Hausdorff distance between the graphs of ∇F^β and ∂F, in the norm
            max(|position|, |slope|/(2L₁)).
        constant: The least C for which `value_error` ≤ Cβ|log β| at these β.
        smoothness: L₁, the largest curvature in θ of the empirical loss.
    """

    betas: Array
    value_error: Array
    graph_distance: Array
    constant: float
    smoothness: float

    @property
    def value_rate(self) -> Array:
        """Cβ|log β|."""
        return self.constant * self.betas * -np.log(self.betas)

    @property
    def graph_rate(self) -> Array:
        """√(2Cβ|log β|/L₁)."""
        return np.sqrt(2 * self.value_rate / self.smoothness)


def convergence_in_beta(line: Line, betas: ArrayLike = BETAS) -> Convergence:
    """Measure both distances along `line`, on which F must be finite."""
    require_kind("line", line, Line)
    levels = finite_array("betas", betas).ravel()
    if not levels.size or levels.min() <= 0 or levels.max() > 1 / math.e:
        raise InputError("betas", "must be one or more numbers in (0, 1/e]")
    if not np.isfinite(line.exact.values).all():
        raise InputError("line", "must stay where F is finite: raise λ or shorten its span")
    problem = line.objective.problem
    bend = largest_curvature(problem.loss)
    smoothness = float(bend * np.linalg.eigvalsh(problem.X.T @ problem.X / problem.n)[-1])
    units = np.array([1.0, 2 * smoothness])
    limit, errors, distances = line.subdifferential / units, [], []
    for beta in levels:
        values, slopes = line.smoothed(beta)
        graph = np.column_stack([line.positions, slopes]) / units
        errors.append(np.abs(values - line.exact.values).max())
        distances.append(max(_excess(graph, limit), _excess(limit, graph)))
    return Convergence(
        betas=levels,
        value_error=np.array(errors),
        graph_distance=np.array(distances),
        constant=float(np.max(errors / (levels * -np.log(levels)))),
        smoothness=smoothness,
    )


def _excess(points: Array, path: Array) -> float:
    """The largest distance, in the maximum norm, from one of `points` to the broken line `path`."""
    away, along = points[:, None] - path[:-1], np.diff(path, axis=0)
    nearest = np.inf
    for diagonal in ([1, 1], [1, -1]):  # a segment is nearest where the two gaps are equally large
        share = np.clip(away @ diagonal / (along @ diagonal + 1e-300), 0, 1)
        nearest = np.minimum(nearest, np.abs(away - share[..., None] * along).max(axis=-1))
    return float(np.min(nearest, axis=1).max())
