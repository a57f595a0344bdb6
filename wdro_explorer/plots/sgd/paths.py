"""The runs' paths over the (θ, λ) landscape of F."""

from typing import Any

import numpy as np
from bokeh.models import Range1d
from bokeh.plotting.contour import contour_data

from ...models.sgd_race import Lane, Standings
from ...problem.checks import Array
from ...studies.laboratory import Landscape
from .. import style
from ..numbers import short
from ..style import empty_source
from .methods import COLOURS

LEVELS = (0.03, 0.1, 0.3, 1.0, 3.0)
"""The relative gaps at which contours are drawn."""
SHADES = (0.42, 0.32, 0.23, 0.15, 0.08)


class PathPlot:
    """The first seed's averaged answer is a thick line and its iterate a thin one."""

    def __init__(self) -> None:
        plot = self.figure = style.new_figure(
            "landscape", x_range=Range1d(), y_range=Range1d(), y_axis_label="multiplier λ"
        )
        plot.grid.visible = False
        self._landscape: Landscape | None = None
        self.bands = empty_source("xs", "ys", "shade")
        self.infinite, self.outline = empty_source("x", "y"), empty_source("x", "y")
        self.bounds, self.optimum = empty_source("y"), empty_source("x", "y", name="optimum")
        self.labels = empty_source("x", "y", "text", "anchor")
        self.start, self.rings = (
            empty_source("x", "y", name="start"),
            empty_source("x", "y", "colour"),
        )
        self.heads = empty_source("x", "y", "colour", "marker")
        self.paths = {
            name: empty_source("x", "y", "raw_x", "raw_y", name=f"path-{name}") for name in COLOURS
        }
        self._add_map(plot)
        self._add_runs(plot)

    def draw(self, standings: Standings) -> None:
        landscape, lanes = standings.landscape, standings.lanes
        if landscape is not self._landscape:
            self._landscape = landscape
            self._draw_map(landscape)
        for name, path in self.paths.items():
            style.refill(path, _path(landscape, lanes.get(name)))
        style.refill(self.start, _places(landscape, lanes["fixed"].history.answers[:1, 0]))
        ends = np.concatenate([lane.history.answers[-1] for lane in lanes.values()])
        owners = [(name, lane) for name, lane in lanes.items() for _ in lane.history.answers[-1]]
        looks = {
            "colour": [COLOURS[name] for name, _ in owners],
            "marker": ["circle" if lane.status.ok else "x" for _, lane in owners],
        }
        style.refill(self.heads, _places(landscape, ends) | looks)
        aims = {
            n: landscape.place(lane.split.destination) for n, lane in lanes.items() if lane.split
        }
        rings = {axis: [aim[index] for aim in aims.values()] for index, axis in enumerate("xy")}
        style.refill(self.rings, rings | {"colour": [COLOURS[name] for name in aims]})

    def _add_map(self, plot: Any) -> None:
        grey = style.ORDINARY
        plot.multi_polygons(source=self.bands, fill_color=grey, fill_alpha="shade", line_color=None)
        plot.patch(source=self.infinite, color=style.PAPER)
        plot.patch(source=self.infinite, color=style.ADVERSARY, fill_alpha=0.16, line_alpha=0.6)
        plot.hspan(source=self.bounds, line_color=style.MUTED, line_dash="dotted")
        plot.line(source=self.outline, color=style.INK, line_width=1.2)

    def _add_runs(self, plot: Any) -> None:
        for name, path in self.paths.items():
            plot.line("raw_x", "raw_y", source=path, color=COLOURS[name], alpha=0.45)
        for name, path in self.paths.items():
            plot.line(source=path, color=COLOURS[name], line_width=2.5, line_join="round")
        plot.scatter(source=self.rings, size=19, fill_color=None, line_color="colour", line_width=2)
        plot.scatter(source=self.heads, color="colour", marker="marker", size=7, line_width=1.5)
        hollow = {"fill_color": style.PAPER, "line_color": style.INK, "line_width": 1.5}
        plot.scatter(source=self.start, marker="square", size=9, **hollow)
        plot.scatter(source=self.optimum, marker="star", size=11, color=style.INK)
        plot.text(source=self.labels, anchor="anchor", padding=4, **style.label_style())

    def _draw_map(self, landscape: Landscape) -> None:
        thetas, feasible, plot = landscape.thetas, landscape.feasible, self.figure
        top = 1.08 * feasible.lam_max
        plot.x_range.update(start=thetas[0], end=thetas[-1])
        plot.y_range.update(start=0, end=top)
        single = len(landscape.direction) == 1
        plot.xaxis.axis_label = (
            "coefficient θ" if single else "θ, projected on the optimum's direction"
        )
        style.refill(self.bands, _bands(landscape))
        rim = np.concatenate([[0], landscape.infinite_below, [0]])
        edge = np.concatenate([thetas[:1], thetas, thetas[-1:]])
        style.refill(self.infinite, {"x": edge, "y": rim} if rim.any() else {"x": [], "y": []})
        style.refill(self.outline, dict(zip("xy", landscape.outline.T.copy(), strict=True)))
        style.refill(self.bounds, {"y": [feasible.lam_min, feasible.lam_max]})
        theta, lam = landscape.place(landscape.optimum.point)
        style.refill(self.optimum, {"x": [theta], "y": [lam]})
        style.refill(self.labels, _labels(landscape))


def _places(landscape: Landscape, rows: Array) -> dict[str, Any]:
    return {"x": rows[:, :-2] @ landscape.projection, "y": rows[:, -1].copy()}


def _path(landscape: Landscape, lane: Lane | None) -> dict[str, Any]:
    if lane is None:
        return {"x": [], "y": [], "raw_x": [], "raw_y": []}
    raw = _places(landscape, lane.history.iterates[:, 0])
    return _places(landscape, lane.history.answers[:, 0]) | {"raw_x": raw["x"], "raw_y": raw["y"]}


def _bands(landscape: Landscape) -> dict[str, Any]:
    """The regions between contours. Near its pole F is smoother as gap / (1 + gap)."""
    heights = 1 - 1 / (1 + landscape.gaps)
    levels = [-1e9, *(level / (1 + level) for level in LEVELS)]
    filled = contour_data(landscape.thetas, landscape.lams, heights, levels, want_line=False)
    assert filled.fill_data is not None
    return {"xs": filled.fill_data.xs, "ys": filled.fill_data.ys, "shade": list(SHADES)}


def _labels(landscape: Landscape) -> dict[str, Any]:
    feasible, left, right = landscape.feasible, landscape.thetas[0], landscape.thetas[-1]
    floor = "λ ≥" if feasible.lam_min_proven else "floor: λ ≥"
    labels = [
        (left, feasible.lam_max, f"λ ≤ {short(feasible.lam_max)}", "bottom_left"),
        (left, feasible.lam_min, f"{floor} {short(feasible.lam_min)}", "bottom_left"),
        (0.0, feasible.lam_max, "feasible set", "top_center"),
    ]
    if landscape.infinite_below.any():
        height = min(landscape.infinite_below[-1], feasible.lam_max) / 4
        labels.append((right, height, "F = ∞ ", "center_right"))
    columns = zip(*labels, strict=True)
    return dict(zip(("x", "y", "text", "anchor"), map(list, columns), strict=True))
