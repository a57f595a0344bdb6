"""The true gap against the step, and beneath it the schedule of β."""

import math
from typing import Any

import numpy as np
from bokeh.models import ColumnDataSource, FixedTicker, Range1d

from ...methods.sgd.history import convergence_rate
from ...models.sgd_race import Lane, Standings
from .. import style
from .methods import COLOURS, TITLES

LEAST_GAP = 1e-8
"""Smaller gaps, and those that beat a best-found optimum, leave by the bottom edge."""
MARGINS = {"min_border_left": 62, "min_border_right": 18}


class GapPlot:
    """A line is a method's first seed and its band spans all of them. A faulty run is dotted."""

    def __init__(self) -> None:
        plot = self.figure = _against_steps("gap", Range1d(1, 10), Range1d(LEAST_GAP, 10))
        plot.yaxis.axis_label = "relative gap (F − F*) / F*"
        plot.xaxis.visible = False  # the schedule beneath carries it
        self.guide = ColumnDataSource({"x": [], "y": []})
        plot.line(source=self.guide, color=style.ORDINARY, line_dash="dashed", line_width=1.5)
        self.curves = {}
        for name, colour in COLOURS.items():
            curve = self.curves[name] = ColumnDataSource(_columns(None), name=f"gap-{name}")
            plot.varea("step", "low", "high", source=curve, color=colour, alpha=0.22)
            look = {"source": curve, "color": colour, "line_width": 2.5}
            plot.line("step", "gap", **look)
            plot.line("step", "faulty", line_dash="dotted", **look)
        self.heads = ColumnDataSource({"x": [], "y": [], "colour": [], "marker": []})
        plot.scatter(source=self.heads, color="colour", marker="marker", size=9, line_width=2)
        self.key = ColumnDataSource({"text": [], "colour": [], "lift": []}, name="gap-key")
        font = style.label_style("colour", 13) | {"text_font_style": "bold"}
        plot.text(1, LEAST_GAP, source=self.key, x_offset=10, y_offset="lift", **font)

    def draw(self, standings: Standings, last_step: int) -> None:
        lanes = standings.lanes
        for name, curve in self.curves.items():
            style.refill(curve, _columns(lanes.get(name)))
        steps = np.geomspace(1, last_step, 60)
        style.refill(self.guide, {"x": steps, "y": convergence_rate(steps)})
        moved = lanes if standings.steps else {}
        heads = {
            "x": [standings.steps] * len(moved),
            "y": [max(lane.history.gap[-1, 0], LEAST_GAP) for lane in moved.values()],
            "colour": [COLOURS[name] for name in moved],
            "marker": ["circle" if lane.status.ok else "x" for lane in moved.values()],
        }
        style.refill(self.heads, heads)
        style.refill(self.key, _key(lanes))
        gaps = np.concatenate([lane.history.gap.ravel() for lane in lanes.values()])
        top = gaps[np.isfinite(gaps)].max(initial=10)
        self.figure.x_range.end = 1.15 * last_step
        self.figure.y_range.end = 10.0 ** (2 * np.ceil((np.log10(top) - 1) / 2) + 1)


class SchedulePlot:
    """The whole schedule is known beforehand, so a run never repaints it."""

    def __init__(self, steps: Range1d) -> None:
        plot = self.figure = _against_steps("schedule", steps, Range1d(1e-5, 1))
        plot.xaxis.axis_label, plot.yaxis.axis_label = "step N", "β"
        plot.yaxis.ticker = self._ticker = FixedTicker()
        self.curves = {}
        for name, colour in COLOURS.items():
            curve = self.curves[name] = ColumnDataSource({"x": [], "y": []}, name=f"beta-{name}")
            dash = [7, 7] if name == "guided" else []  # it lies on top of vanishing β
            plot.line(source=curve, color=colour, line_width=2.5, line_dash=dash)

    def draw(self, standings: Standings, last_step: int) -> None:
        schedules = {
            name: [lane.settings.beta_at(0), lane.settings.beta_at(last_step - 1)]
            for name, lane in standings.lanes.items()
        }
        for name, curve in self.curves.items():
            betas = schedules.get(name, [])
            style.refill(curve, {"x": [1, last_step][: len(betas)], "y": betas})
        first, last = schedules["vanishing"]
        low, high = 10.0 ** math.floor(math.log10(last)), 10.0 ** math.ceil(math.log10(first))
        self._ticker.ticks = [low, high]
        self.figure.y_range.update(start=low / 2, end=2 * high)


def _against_steps(name: str, steps: Range1d, values: Range1d) -> Any:
    return style.new_figure(
        name, x_axis_type="log", y_axis_type="log", x_range=steps, y_range=values, **MARGINS
    )


def _columns(lane: Lane | None) -> dict[str, Any]:
    """Step 0 has no place on a log axis."""
    steps = lane.history.step[1:] if lane else np.empty(0)
    gaps = np.clip(lane.history.gap[1:], 1e-16, 1e100) if lane else np.empty((0, 1))
    healthy = lane is None or lane.status.ok
    return {
        "step": steps.astype(float),
        "gap": np.where(healthy, gaps[:, 0], np.nan),
        "faulty": np.where(healthy, np.nan, gaps[:, 0]),
        "low": gaps.min(axis=1),
        "high": gaps.max(axis=1),
    }


def _key(lanes: dict[str, Lane]) -> dict[str, Any]:
    texts = [
        TITLES[name] + ("" if lane.status.ok else f": {lane.status.state}")
        for name, lane in lanes.items()
    ]
    return {
        "text": ["- - log N / √N", *texts],
        "colour": [style.ORDINARY, *(COLOURS[name] for name in lanes)],
        "lift": [-8 - 18 * row for row in range(len(lanes), -1, -1)],
    }
