"""The picture's lines, in screen coordinates: the fits, the cost's ball and the wall."""

from collections.abc import Callable

import contourpy
import numpy as np

from ...models.worst_case import Scene
from ...problem.checks import Array
from ...problem.fit import Fit
from .lens import HALF_SIZE, Lens, in_box
from .plane import Plane

CURVE_POINTS = 180
NO_CURVE = np.full((CURVE_POINTS, 2), np.nan)


def draw_curves(scene: Scene, plane: Plane, lens: Lens) -> dict[str, Array]:
    """Each curve by name, padded with NaN to one length so that they share a data source."""
    verdict = scene.verdict
    models = {"robust": verdict.fit, "ordinary": verdict.ordinary, "pinned": verdict.pinned}
    curves = dict.fromkeys([*models, "ball", "wall"], NO_CURVE)
    fits = {name: model for name, model in models.items() if model is not None}
    if scene.kernel is None:
        curves |= {name: _model_curve(model, plane, lens) for name, model in fits.items()}
        return curves | {
            "ball": _unit_ball(verdict.fit, plane, lens),
            "wall": _wall(verdict.fit, plane, lens),
        }
    curves |= {name: _kernel_curve(model, scene.kernel, lens) for name, model in fits.items()}
    length = max(map(len, curves.values()))
    return {
        name: np.pad(curve, [(0, length - len(curve)), (0, 0)], constant_values=np.nan)
        for name, curve in curves.items()
    }


def _kernel_curve(model: Fit, features: Callable[[Array], Array], lens: Lens) -> Array:
    """Traced over the data's own box only, since a kernel model says little beyond it."""
    xs, ys = (lens.centre + np.outer(np.linspace(-0.96, 0.96, 60), HALF_SIZE * lens.units)).T
    if not model.problem.loss.classifies:
        return lens.show(np.column_stack([xs, model.scores(features(xs[:, None]))]))
    scores = model.scores(features(np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)))
    tracer = contourpy.contour_generator(
        xs, ys, scores.reshape(60, 60), line_type="ChunkCombinedNan"
    )
    points = tracer.lines(0.0)[0][0]
    return NO_CURVE if points is None else lens.show(np.asarray(points))


def _model_curve(model: Fit, plane: Plane, lens: Lens) -> Array:
    slopes, constant = plane.zero_line(model)
    normal = slopes * lens.units
    length = np.hypot(*normal)
    if length < 1e-100:
        return NO_CURVE
    foot = -normal / length * (constant + slopes @ lens.centre) / length
    line = foot + np.outer(np.linspace(-1.7, 1.7, CURVE_POINTS), [-normal[1], normal[0]]) / length
    return np.where(in_box(line)[:, None], line, np.nan)  # beyond the box a line would look bent


def _unit_ball(fit: Fit, plane: Plane, lens: Lens) -> Array:
    """Where each tangent line of the ball meets the next. It is drawn round the middle."""
    angles = np.linspace(0, 2 * np.pi, CURVE_POINTS + 1)
    normals = np.column_stack([np.cos(angles), np.sin(angles)]) / lens.units
    reach = plane.reach(fit.problem, normals)
    tangents = np.stack([normals[:-1], normals[1:]], axis=1) * lens.units
    corners = np.linalg.solve(tangents, np.column_stack([reach[:-1], reach[1:]])[..., None])
    return lens.show(lens.centre + corners[..., 0] * lens.units)


def _wall(fit: Fit, plane: Plane, lens: Lens) -> Array:
    """The support's edge, on raw axes. It leaves a regression's target unbounded."""
    support = fit.problem.support
    if support is None or not plane.is_raw:
        return NO_CURVE
    side = np.linspace(0, 1, CURVE_POINTS // 4)
    if fit.problem.d == 2:
        across = np.concatenate([side, 1 + 0 * side, 1 - side, 0 * side])
        square = np.column_stack([across, np.roll(across, len(side))])
        return lens.show(support.lower + square * (support.upper - support.lower))
    up = lens.centre[1] + lens.units[1] * np.linspace(-0.9, 0.9, 2 * len(side))
    ends = [np.column_stack([np.full_like(up, x[0]), up]) for x in (support.lower, support.upper)]
    curve = lens.show(np.vstack(ends))
    curve[len(up)] = np.nan  # two lines, not one
    return curve
