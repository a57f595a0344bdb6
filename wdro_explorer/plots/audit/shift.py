"""A real shift: where it lands beside the guarantee, and how every other group fares."""

import math
from typing import Any

import numpy as np
from bokeh.models import Range1d

from ...models.audit_case import RealShift
from .. import style
from ..numbers import short
from ..style import empty_source
from .parts import LOOKS, add_key, clipped, list_figure, name_lines, subject

HEADROOM = 2.5
"""The guarantee leaves the picture past this multiple of the losses that were seen."""


class ShiftPicture:
    def __init__(self) -> None:
        self.curve = empty_source("x", "y", name="shift-guarantee")
        self.ball = empty_source("right", "top", "promise", name="shift-ball")
        self.landing = empty_source("near", "far", "model", "ordinary", name="shift-landing")
        self.label = empty_source("x", "y", "text", "anchor", name="shift-label")
        self.groups = empty_source("y", "model", "ordinary", "guarantee", name="shift-groups")
        self.chosen = empty_source("y", name="shift-chosen")
        self._own: list[Any] = []
        self._keys: list[Any] = []
        self.figures = [self._distance_figure(), self._groups_figure()]

    def draw(self, shift: RealShift) -> None:
        look = LOOKS[subject(shift.fit)]
        for renderer in self._own:
            renderer.glyph.update(
                fill_color=look.colour, line_color=look.colour, marker=look.marker
            )
        for key in self._keys:
            key["model"].label = {"value": look.label}
        self._draw_distance(shift)
        self._draw_groups(shift)

    def _draw_distance(self, shift: RealShift) -> None:
        audit, curve, plot = shift.audit, shift.guarantee, self.figures[0]
        problem, end = audit.fit.problem, float(curve.radii[-1])
        losses = {"model": audit.model.shifted_loss, "ordinary": audit.ordinary.shifted_loss}
        seen = max(*losses.values(), audit.guarantee)
        top = 1.1 * max(seen, min(curve.worst_loss[-1], HEADROOM * seen)) or 1.0
        near, far, where = audit.distance.lower, audit.distance.upper, short(audit.distance.upper)
        if far == math.inf:
            near = far = 1.15 * end
        elif not audit.distance.exact:
            where = f"{short(near)} to {where}"
        style.refill(self.curve, {"x": curve.radii, "y": curve.worst_loss})
        style.refill(
            self.ball, {"right": [problem.eps], "top": [top], "promise": [audit.guarantee]}
        )
        landing = {"near": near, "far": far, **losses}
        style.refill(self.landing, {name: [value] for name, value in landing.items()})
        anchor = "bottom_right" if far > end / 2 else "bottom_left"
        label = {
            "x": far,
            "y": 0,
            "text": f" {clipped(shift.chosen)}: {where} away ",
            "anchor": anchor,
        }
        style.refill(self.label, {name: [value] for name, value in label.items()})
        plot.x_range.end, plot.y_range.end = max(end, 1.04 * far), top
        plot.xaxis.bounds = (0, end)
        plot.yaxis.axis_label = problem.loss.title

    def _draw_groups(self, shift: RealShift) -> None:
        plot, comparisons = self.figures[1], shift.comparisons.values()
        heights = name_lines(plot, shift.comparisons)
        losses = {
            "model": [each.model.shifted_loss for each in comparisons],
            "ordinary": [each.ordinary.shifted_loss for each in comparisons],
            "guarantee": [each.guarantee for each in comparisons],
        }
        style.refill(self.groups, {"y": heights, **losses})
        style.refill(self.chosen, {"y": [heights[list(shift.comparisons).index(shift.chosen)]]})
        plot.x_range.end = 1.08 * float(np.max(list(losses.values()))) or 1.0
        plot.xaxis.axis_label = f"{shift.fit.problem.loss.title} on each group, held out in turn"
        plot.visible = shift.group is not None

    def _distance_figure(self) -> Any:
        plot = style.new_figure(
            "real-shift",
            x_range=Range1d(0, 1),
            y_range=Range1d(0, 1),
            x_axis_label="distance from the training rows (mean transport cost)",
        )
        ball = plot.quad(
            left=0,
            bottom=0,
            right="right",
            top="top",
            source=self.ball,
            color=style.ACCENT,
            alpha=0.2,
        )
        curve = plot.line(source=self.curve, color=style.ADVERSARY, line_width=2.5)
        plot.hspan(y="promise", source=self.ball, line_color=style.ADVERSARY, line_dash="dotted")
        plot.vspan(x="far", source=self.landing, line_color=style.MUTED, line_dash="dotted")
        for height in ("model", "ordinary"):
            plot.segment("near", height, "far", height, source=self.landing, color=style.MUTED)
        plot.text(source=self.label, anchor="anchor", y_offset=-3, **style.label_style())
        models = self._dots(plot, self.landing, lambda loss: ("far", loss))
        self._keys.append(add_key(plot, {**models, "guarantee": curve, "the ball": ball}))
        return plot

    def _groups_figure(self) -> Any:
        plot, groups = list_figure("groups"), self.groups
        plot.hbar("y", 0.9, right=1e300, source=self.chosen, color=style.BAND, level="image")
        plot.segment("model", "y", "ordinary", "y", source=groups, color=style.MUTED)
        limit = plot.scatter(
            "guarantee", "y", 20, np.pi / 2, marker="dash", source=groups, color=style.ADVERSARY
        )
        limit.glyph.line_width = 3
        models = self._dots(plot, groups, lambda loss: (loss, "y"))
        self._keys.append(add_key(plot, {**models, "guarantee at ε": limit}))
        return plot

    def _dots(self, plot: Any, source: Any, place: Any) -> dict[str, Any]:
        plain = LOOKS["ordinary"]
        ordinary = plot.scatter(
            *place("ordinary"), source=source, size=11, color=plain.colour, marker=plain.marker
        )
        self._own.append(plot.scatter(*place("model"), source=source, size=13))
        return {"model": self._own[-1], plain.label: ordinary}
