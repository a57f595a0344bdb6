"""A scene as columns of screen coordinates. This runs off the event loop and needs no Bokeh."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...methods.worst_case.moves import empirical_atoms
from ...models.worst_case import Scene
from ...problem.checks import Array, Indices
from ...problem.metric import spreads
from ..numbers import round_ticks, short
from ..style import NEGATIVE, POSITIVE
from .curves import draw_curves
from .lens import HALF_SIZE, Lens, in_box, lens_around
from .plane import Plane, choose_plane

MOST_DRAWN = 1500
Columns = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Layers:
    """`sources` holds the columns of each of the picture's data sources, by name."""

    plane: Plane
    lens: Lens
    sources: dict[str, Columns]
    samples: int
    rows: Indices
    positions: Array
    labels: dict[str, str]
    """The legend's entries that depend on the scene. An empty one is left out."""

    def row_near(self, x: float, y: float, reach: float = 0.08) -> int | None:
        distances = np.hypot(*(self.positions - (x, y)).T)
        return int(self.rows[distances.argmin()]) if distances.min() <= reach else None


def lay_out(scene: Scene) -> Layers:
    fit, problem = scene.verdict.fit, scene.problem
    plane = choose_plane(problem, fit, scene.verdict.ordinary, scene.data.target_name)
    points = plane.project(problem.X, problem.targets)
    lens = _lens(scene, plane, points)
    rows = _rows_to_draw(problem.n, scene.verdict.anchor)
    positions = lens.show(points[rows])
    curves = draw_curves(scene, plane, lens)
    sources = {
        **_samples_and_atoms(scene, plane, lens, rows, positions),
        "curves": {k: v for name, curve in curves.items() for k, v in _xy(curve, name).items()},
        **_axes(plane, lens),
    }
    negative, positive = ("sample", "") if problem.classes is None else map(str, problem.classes)
    labels = {
        "negative": negative[:16],
        "positive": positive[:16],
        "robust": "robust fit" if fit.solver else "pinned fit",
        "ordinary": "ordinary fit" if plane.is_raw else "ordinary, projected",
        "pinned": "pinned",
        "wall": "wall",
        "ball": "cost ≤ 1",
        "moved": "move" * bool(len(sources["atoms"]["x"])),
        "flipped": "flipped" * bool(sources["atoms"]["flip"].any()),
    }
    labels |= {name: "" for name, curve in curves.items() if np.isnan(curve).all()}
    return Layers(plane, lens, sources, problem.n, rows, positions, labels)


def _lens(scene: Scene, plane: Plane, points: Array) -> Lens:
    """Raw axes are framed on the unedited data, so the picture holds still during a drag."""
    data, classifies = scene.unedited, scene.data.task == "classification"
    if plane.is_raw and classifies:
        spread = spreads(data.X)
        return lens_around(data.X, np.ones(2) if spread.max() < 2 * spread.min() else spread)
    if plane.is_raw:
        return lens_around(np.column_stack([data.X, data.y]), None)
    return lens_around(points, None)


def _rows_to_draw(n: int, anchor: int) -> Indices:
    if n <= MOST_DRAWN:
        return np.arange(n)
    return np.union1d(np.random.default_rng(0).choice(n, MOST_DRAWN - 1, replace=False), [anchor])


def _samples_and_atoms(
    scene: Scene, plane: Plane, lens: Lens, rows: Indices, positions: Array
) -> dict[str, Columns]:
    """A sample is filled in so far as its mass stays. An atom is mass that moved or flipped."""
    problem = scene.problem
    shown = scene.shown.atoms if scene.kernel is None else empirical_atoms(problem)
    features, targets, weight, source = shown.take(np.isin(shown.source_index, rows))
    retargeted = targets != problem.targets[source]
    displaced = (features != problem.X[source]).any(axis=1)
    changed = displaced | retargeted
    slot = np.searchsorted(rows, source)
    stays = np.bincount(slot, weight * ~changed, minlength=len(rows)) * problem.n
    size = float(np.clip(13 - len(rows) ** 0.5 / 3.5, 5, 11))

    start, destinations = positions[slot[changed]], plane.project(features, targets)[changed]
    end, bend = lens.show(destinations), lens.bend(start, destinations)
    step = bend - start
    lengths = np.hypot(*step.T)
    sizes = size * (0.25 + 0.75 * (weight[changed] * problem.n) ** 0.2)
    flipped = (retargeted & problem.loss.classifies)[changed]
    samples = _xy(positions) | _marks(problem.targets[rows], problem.loss.classifies)
    samples |= {"row": rows.astype(np.int32), "size": np.full(len(rows), size, dtype=np.float32)}
    atoms = (
        _xy(end)
        | _xy(start, "from")
        | _xy(bend, "bend")
        | _marks(targets[changed], problem.loss.classifies)
    )
    atoms |= {
        "row": source[changed].astype(np.int32),
        "size": sizes.astype(np.float32),
        "flip": np.where(flipped, sizes + 7, 0).astype(np.float32),
        "head": np.where(lengths > 0.09, 8, 0).astype(np.float32),
        "angle": (np.arctan2(step[:, 1], step[:, 0]) - np.pi / 2).astype(np.float32),
        "ink": np.full(len(step), np.clip(12 / (lengths.sum() + 1), 0.25, 1), dtype=np.float32),
        **_xy(start + 0.55 * step, "head"),
    }
    escapes = scene.kernel is None and scene.escape is not None and scene.escape.mass > 0
    last = slice(-1, None) if escapes else slice(0)
    return {
        "samples": samples | {"stays": np.round(stays, 2).astype(np.float32)},
        "atoms": atoms,
        "escaping": _escaping(end[last], start[last], bend[last], weight[-1]),
    }


def _escaping(position: Array, start: Array, bend: Array, mass: float) -> Columns:
    """The ring round the escaping atom, and its label on the side away from its arrow."""
    came_from = np.where(in_box(position), start[:, 1], bend[:, 1])
    x, y = position.T.tolist()
    return {
        "x": x,
        "y": y,
        "text": [f"mass {short(mass, 2)}" for _ in x],
        "anchor": ["center_left" if across < 0 else "center_right" for across in x],
        "label_y": (y + np.where(y < came_from, -0.11, 0.11)).tolist(),
    }


def _marks(targets: Array, classifies: bool) -> Columns:
    """Classes differ in shape as well as colour."""
    positive = (targets > 0) & classifies
    return {
        "colour": np.where(positive, POSITIVE, NEGATIVE).tolist(),
        "marker": np.where(positive, "square", "circle").tolist(),
    }


def _axes(plane: Plane, lens: Lens) -> dict[str, Columns]:
    """Ticks are drawn as data, so a new scale never makes the browser lay the page out again."""
    grid: list[tuple[float, ...]] = []
    labels: list[tuple[float, float, str, str]] = []
    width, height = HALF_SIZE
    for axis in (0, 1):
        half = 0.82 * HALF_SIZE[axis] * lens.units[axis]
        for tick, text in round_ticks(lens.centre[axis] - half, lens.centre[axis] + half):
            at = round(float((tick - lens.centre[axis]) / lens.units[axis]), 4)
            if axis == 0:
                grid.append((at, -0.92 * height, at, 0.97 * height))
                labels.append((at, -0.985 * height, text, "bottom_center"))
            else:
                grid.append((-0.97 * width, at, 0.97 * width, at))
                labels.append((-0.975 * width, at, text, "bottom_left"))
    return {
        "grid": _columns(("x0", "y0", "x1", "y1"), grid),
        "ticks": _columns(("x", "y", "text", "anchor"), labels),
        "titles": {"text": [title[:60] for title in plane.titles]},
    }


def _columns(names: tuple[str, ...], rows: list[Any]) -> Columns:
    return {name: [row[i] for row in rows] for i, name in enumerate(names)}


def _xy(points: Array, prefix: str = "") -> Columns:
    x, y = np.ascontiguousarray(points.T, dtype=np.float32)
    return {f"{prefix}_x".lstrip("_"): x, f"{prefix}_y".lstrip("_"): y}
