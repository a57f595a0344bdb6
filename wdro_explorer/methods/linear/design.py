"""The data in the coordinates that the solvers work in.

Features are centred and multiplied by Σ^½, so that a model's steepness is the plain norm ‖w‖_q
(`mixing` is the exception).
Targets are centred and divided by their spread, so that losses are of order 1. Labels are folded
in, so that margins and residuals alike are t = x @ columns + offset, for x = (w, b).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...problem.checks import Array
from ...problem.errors import InputError
from ...problem.losses import SquaredLoss
from ...problem.metric import Metric
from ...problem.problem import Problem
from .algebra import blocks, gram, triangle, well_conditioned_factor

ROUNDING = 1e-14
"""The relative error that sums over the samples are allowed: their last two digits."""


@dataclass(frozen=True, eq=False)
class Design:
    """The samples, and the way back from x to the user's model.

    Attributes:
        columns: One row for each of the `d` features, then one for the intercept if it is unknown.
        weights: Each sample's share of the mean.
        spreads: The root mean square of each row of `columns`.
        noise: How far rounding may have moved the entries of each row of `columns`.
        to_theta: Takes w back to the user's features.
        centre, level, unit: The features' origin, the score at x = 0, and the size of t = 1.
        mixing: A full Σ, which is left for the norm to apply. Mixing columns of very different
            sizes would bury the small ones in the rounding of the large.
    """

    columns: Array
    offset: Array
    weights: Array
    spreads: Array
    noise: Array
    d: int
    to_theta: Callable[[Array], Array]
    centre: Array
    level: float
    unit: float
    mixing: Metric | None = None

    @property
    def n(self) -> int:
        return self.columns.shape[1]

    @property
    def size(self) -> int:
        """The number of unknowns in x."""
        return len(self.columns)

    def arguments(self, x: Array) -> Array:
        return x @ self.columns + self.offset

    def normed(self, x: Array) -> Array:
        """The vector whose q-norm is the steepness of x."""
        return self.mixing.over_root(x[: self.d]) if self.mixing else x[: self.d]

    def model(self, x: Array) -> tuple[Array, float]:
        """θ and the intercept, in the user's units."""
        theta = self.unit * self.to_theta(x[: self.d]) + 0.0  # adding 0 turns −0 into 0
        return theta, float(self.level + self.unit * x[self.d :].sum() - self.centre @ theta)


def make_design(problem: Problem, level: float, unit: float) -> Design:
    """The design in the user's features. Squared loss needs at most d + 1 rows, whatever n is."""
    centre = _column_means(problem.X) if problem.fit_intercept else np.zeros(problem.d)
    offset = problem.loss.argument(np.full(problem.n, level), problem.targets) / unit
    if isinstance(problem.loss, SquaredLoss):  # centring has already fitted its intercept
        table = _compressed(problem.X, centre, offset)
        columns, offset = table[:-1], table[-1]
    else:
        columns = _centred(problem.X, centre, last=1.0 if problem.fit_intercept else None)
        if problem.loss.classifies:
            columns *= problem.targets
    weights = np.full(len(offset), 1 / len(offset))
    spreads = _spreads(columns)
    for j in np.flatnonzero(spreads[: problem.d] < 1e-140):
        if np.ptp(problem.X[:, j]) or (problem.X[0, j] and not problem.fit_intercept):
            name = problem.feature_names[j]
            raise InputError("X", f"has a column, {name!r}, that varies by less than 1e-140")
    noise = ROUNDING * spreads
    noise[: problem.d] += np.spacing(np.abs(centre)) * (centre != 0)
    return Design(
        columns, offset, weights, spreads, noise, problem.d, np.asarray, centre, level, unit
    )


def whitened(design: Design, problem: Problem) -> Design:
    """Bring in Σ. This takes over `design`'s memory."""
    metric = problem.cost.metric
    if not metric.is_diagonal:
        return replace(design, mixing=metric)
    if problem.sigma is not None:
        design.columns[: design.d] *= metric.root[:, None]
        design.spreads[: design.d] *= metric.root
        design.noise[: design.d] *= metric.root
    design = replace(design, to_theta=metric.times_root)
    return _rotated(design) if problem.p == 2 and design.d > 2 * design.n else design


def independent(design: Design) -> Design:
    """Columns with the same span and no near dependence, which is all that matters at ε = 0."""
    features = design.columns[: design.d]
    if design.d <= design.n and well_conditioned_factor(gram(features)) is not None:
        return design
    spreads = design.spreads[: design.d]
    scales = np.divide(1, spreads, out=np.zeros(design.d), where=spreads > 0)
    upper = triangle(features[:, block] for block in blocks(design.n, design.d))
    _, singular, axes = np.linalg.svd(upper * scales, full_matrices=False)
    noise_along_axes = np.abs(axes) @ (design.noise[: design.d] * scales)
    rounding = ROUNDING * singular[0] + math.sqrt(design.n) * noise_along_axes
    kept = singular > 10 * rounding  # the rounding of dependent columns is no direction to fit
    basis = axes[kept] * scales * (math.sqrt(design.n) / singular[kept, None])
    columns = np.empty((len(basis) + design.size - design.d, design.n))
    np.matmul(basis, features, out=columns[: len(basis)])
    columns[len(basis) :] = design.columns[design.d :]
    noise = np.append(np.abs(basis) @ design.noise[: design.d], design.noise[design.d :])
    return _recombined(design, columns, noise, lambda w: w @ basis)


def _rotated(design: Design) -> Design:
    """Only n directions change any score, and at p = 2 turning to face them keeps the norm."""
    spreads = design.spreads[: design.d]
    if (spreads.max() > 100 * spreads[spreads > 0]).any():  # the small would drown in rounding
        return design
    axes, features = np.linalg.qr(design.columns[: design.d])
    noise = np.append(np.sqrt(design.noise[: design.d] ** 2 @ axes**2), design.noise[design.d :])
    columns = np.vstack([features, design.columns[design.d :]])
    return _recombined(design, columns, noise, lambda w: design.to_theta(axes @ w))


def _recombined(
    design: Design, columns: Array, noise: Array, to_theta: Callable[[Array], Array]
) -> Design:
    d, spreads = design.d + len(columns) - design.size, _spreads(columns)
    return replace(design, columns=columns, spreads=spreads, noise=noise, d=d, to_theta=to_theta)


def _spreads(columns: Array) -> Array:
    return np.sqrt(np.vecdot(columns, columns) / columns.shape[1])


def _column_means(X: Array) -> Array:
    """Exact to the last digit for a column that lies far from 0, and so for a constant one."""
    means = np.full(len(X), 1 / len(X)) @ X
    for j in np.flatnonzero(np.abs(means - X[0]) < 0.1 * np.abs(means)):
        means[j] = X[0, j] + (X[:, j] - X[0, j]).mean()
    return means


def _centred(X: Array, centre: Array, last: Array | float | None) -> Array:
    """X − centre transposed, above a `last` row if there is one."""
    n, d = X.shape
    table = np.empty((d + (last is not None), n))
    for start in range(0, n, 256):  # transposing a little at a time is twice as fast
        table[:d, start : start + 256] = X[start : start + 256].T
    table[:d] -= centre[:, None]
    table[d:] = last
    return table


def _compressed(X: Array, centre: Array, offset: Array) -> Array:
    """Few samples with the same mean squared residual for every model: the R of a QR factoring."""
    n, d = X.shape
    if n <= d + 1:
        return _centred(X, centre, offset)
    products = np.zeros((d + 1, d + 1))
    for block in blocks(n, d):
        rows = X[block] - centre
        products[:d, :d] += rows.T @ rows
        products[d, :d] += offset[block] @ rows
    products[d, d] = offset @ offset
    factor = well_conditioned_factor(products)
    if factor is None:  # the Gram matrix has lost too many digits, so factor the data itself
        factor = triangle(_centred(X[part], centre, offset[part]) for part in blocks(n, d)).T
    return factor * math.sqrt((d + 1) / n)
