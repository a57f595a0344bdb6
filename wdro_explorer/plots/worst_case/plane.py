"""The two coordinates in which a problem is drawn.

A sample is the point z = (x, y). Two features, or one feature and the target, are drawn as they
are. More are projected so that the fit's own boundary, or line, is still the true one.
"""

from dataclasses import dataclass

import numpy as np

from ...problem.checks import Array
from ...problem.cost import p_norm
from ...problem.fit import Fit
from ...problem.problem import Problem

MOST_ROWS_FOR_AXES = 2000


@dataclass(frozen=True, eq=False)
class Plane:
    """The map z ↦ z·`axes` + `offset`. `lift` takes a step in the plane back to a typical z."""

    axes: Array
    offset: Array
    lift: Array
    centre: Array
    titles: tuple[str, str]
    is_raw: bool

    def project(self, features: Array, targets: Array) -> Array:
        return features @ self.axes[:-1] + np.outer(targets, self.axes[-1]) + self.offset

    def zero_line(self, model: Fit) -> tuple[Array, float]:
        """(a, c) such that a·u + c = 0 is a classifier's boundary or a regression's line."""
        normal = np.append(model.theta, 0.0 if model.problem.loss.classifies else -1.0)
        slopes = self.lift @ normal
        middle = self.centre @ self.axes + self.offset
        return slopes, float(normal @ self.centre + model.intercept - slopes @ middle)

    def reach(self, problem: Problem, normals: Array) -> Array:
        """How far a move of cost 1 can get along each normal: the ball's support function."""
        cost, directions = problem.cost, normals @ self.axes.T
        by_features = p_norm(cost.metric.over_root(directions[:, :-1]), cost.q)
        if problem.loss.classifies:
            return by_features
        by_target = np.abs(directions[:, -1]) / cost.kappa ** (1 / cost.power)
        return (np.hypot if cost.power == 2 else np.maximum)(by_features, by_target)


def choose_plane(problem: Problem, fit: Fit, fallback: Fit, target_name: str) -> Plane:
    """`fallback` gives the direction to look along when the fit's θ is 0."""
    d, names, classifies = problem.d, problem.feature_names, problem.loss.classifies
    stride = -(-problem.n // MOST_ROWS_FOR_AXES)
    points = np.column_stack([problem.X[::stride], problem.targets[::stride]])
    centre = points.mean(axis=0)
    if d == 1 or (d == 2 and classifies):
        axes = np.eye(d + 1, 2)
        titles = (names[0], names[1] if d == 2 else target_name)
        return Plane(axes, np.zeros(2), axes.T, centre, titles, is_raw=d == 2 or not classifies)

    guide = fit if fit.steepness > 0 else fallback
    whose = "robust" if guide is fit else "ordinary"
    points -= centre
    axes = np.zeros((d + 1, 2))
    if classifies:
        scale = problem.cost.steepness(guide.theta) or 1.0
        axes[:-1] = np.column_stack([guide.theta / scale, _leading_orthogonal(guide, points)])
        offset = np.array([guide.intercept / scale, -centre @ axes[:, 1]])
        titles = (f"distance from the {whose} boundary (cost)", "leading orthogonal direction")
    else:
        axes[:-1, 0], axes[-1, 1] = guide.theta, 1.0
        offset = np.array([guide.intercept, 0.0])
        titles = (f"{whose} prediction of {target_name}", target_name)
    return Plane(axes, offset, _lift(points, axes, classifies), centre, titles, is_raw=False)


def _leading_orthogonal(guide: Fit, centred: Array) -> Array:
    """The data's widest direction, in the cost's metric, that the adversary's move leaves alone."""
    cost = guide.problem.cost
    move = cost.metric.times_root(cost.steepest_direction(guide.theta))
    move /= np.linalg.norm(move)
    whitened = cost.metric.times_root(centred[:, :-1])
    whitened -= np.outer(whitened @ move, move)
    direction = whitened[np.einsum("ij,ij->i", whitened, whitened).argmax()]
    for _ in range(20):  # power iteration: a picture needs a wide direction, not the exact widest
        direction = whitened.T @ (whitened @ direction)
        direction /= np.linalg.norm(direction) or 1.0
    direction -= (direction @ move) * move
    return cost.metric.times_root(direction * (-1 if direction.sum() < 0 else 1))


def _lift(centred: Array, axes: Array, classifies: bool) -> Array:
    """Regress z on its coordinates. A faint ridge keeps lift·axes = I even on flat data."""
    if not classifies:  # features follow the prediction alone, so other models stay curves over it
        lift = np.vstack([_lift(centred, axes * [1, 0], True)[0], axes[:, 1]])
        lift[0, -1] = 0.0
        return lift
    ridge = 1e-9 * np.maximum(centred.var(axis=0), 1e-30)
    moments = (centred @ axes).T @ centred + axes.T * ridge
    sizes = np.sqrt(np.diagonal(moments @ axes)) + 1e-300
    balanced = np.linalg.pinv((moments @ axes) / sizes / sizes[:, None])
    return balanced @ (moments / sizes[:, None]) / sizes[:, None]
