"""Fragility as the slope of the tangent from (0, T) to the optimal worst-case loss."""

import math

import numpy as np

from ...models.radius_tangent import Tangency
from .. import style
from ..numbers import short
from ..style import empty_source
from .marks import Mark, frame, legend_above, radius_figure


class TangentPlot:
    """The axes are linear, or the tangent would not be straight."""

    def __init__(self) -> None:
        self.curve, self.line = (
            empty_source("x", "y", name="optimal"),
            empty_source("x", "y", name="tangent"),
        )
        self.points = empty_source("x", "y", "text", "anchor", name="tangent-points")
        plot = self.figure = radius_figure("satisficing", "expected loss", "linear")
        for source, colour, label in (
            (self.curve, style.ADVERSARY, "least worst-case loss of any model"),
            (self.line, style.ROBUST, "the promise T + k·ε, with fragility k"),
        ):
            plot.line(source=source, color=colour, line_width=2.5, legend_label=label)
        legend_above(plot)
        self.now = Mark(plot, "now", style.INK, "solid", 0.03)
        self.target = empty_source("x", "y", "text", "anchor", name="target")
        plot.hspan(source=self.target, color=style.ROBUST, line_dash="dotted")
        plot.scatter(source=self.points, color=style.ROBUST, size=12, level="overlay")
        look = style.label_style(size=13) | {"padding": (16, 2)}
        for source in (self.points, self.target):
            plot.text(source=source, anchor="anchor", **look)

    def draw(self, tangency: Tangency) -> None:
        radii, values, target = tangency.radii, tangency.values, tangency.target
        result, ends = tangency.result, np.array([0.0, radii[-1]])
        frame(self.figure, ends, min(values[0], target), max(values[-1], target))
        # The curve and the line both start near (0, T), so T is named at the far end of its level.
        is_crowded = (values[0] + values[-1]) / 2 < target < values[-1]
        level = {
            "x": [radii[-1]],
            "y": [target],
            "text": [f"T = {short(target)}{'' if result else ', out of reach'}"],
            "anchor": ["top_right" if is_crowded else "bottom_right"],
        }
        style.refill(self.target, level)
        points = [(0.0, target, "")]
        x = y = np.empty(0)
        if result and result.fragility == math.inf:
            x, y = np.zeros(2), np.array([target, self.figure.y_range.end])
        elif result:
            x, y = ends, target + result.fragility * ends
            if 0 < result.radius < math.inf:
                touch = (
                    f"touches at ε = {short(result.radius)}, slope k = {short(result.fragility)}"
                )
                points.append((result.radius, target + result.fragility * result.radius, touch))
        style.refill(self.curve, {"x": radii, "y": values})
        style.refill(self.line, {"x": x, "y": y})
        columns = dict(zip(("x", "y", "text"), map(list, zip(*points, strict=True)), strict=True))
        anchors = ["top_left" if eps < ends[1] / 2 else "bottom_right" for eps, _, _ in points]
        style.refill(self.points, columns | {"anchor": anchors})
