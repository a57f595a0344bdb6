"""Pieces that several of these figures have."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bokeh.models import ColumnDataSource, FixedTicker, Range1d

from .. import style
from ..numbers import short
from ..style import empty_source


def add_rule(plot: Any, colour: str = style.INK, **look: Any) -> ColumnDataSource:
    """Vertical lines, at the `x` of the source that is returned."""
    positions = empty_source("x")
    plot.vspan("x", source=positions, **{"line_color": colour, "line_width": 2, **look})
    return positions


def along_radius(name: str, **options: Any) -> Any:
    """A figure with a logarithmic axis of ε, for `mark_decades` to fit."""
    axis = {"x_axis_type": "log", "x_axis_label": "radius ε, in units of return"}
    plot = style.new_figure(name, x_range=Range1d(1e-9, 1), min_border_right=14, **axis, **options)
    plot.xaxis.ticker = plot.xgrid.ticker = FixedTicker()
    return plot


def mark_decades(plot: Any, radii: Sequence[float], room: float = 1.0) -> None:
    """Fit the x axis to `radii`, and go on by the factor `room` for labels."""
    low, high = float(radii[0]), float(radii[-1])
    if (plot.x_range.start, plot.x_range.end) != (low, high * room):
        ticks = [10.0**k for k in range(round(np.log10(low)), round(np.log10(high)) + 1)]
        plot.x_range.update(start=low, end=high * room)
        plot.xaxis[0].ticker.ticks = ticks
        labels = {tick: short(tick) for tick in ticks}
        plot.xaxis.update(major_label_overrides=labels, bounds=(low, high))


def finish_legend(plot: Any, **layout: Any) -> None:
    """By default it is a row at the top left."""
    row = {"location": "top_left", "orientation": "horizontal", "spacing": 10}
    style.dress(plot).legend.update(margin=4, background_fill_alpha=0.8, **(row | layout))


def clipped(name: str, length: int) -> str:
    return name if len(name) <= length else name[: length - 1] + "…"


def percent(share: float, digits: int = 3) -> str:
    return f"{short(100 * share, digits)}%"


def whole_percent(share: float) -> str:
    """A share that is there is never told as 0%."""
    return "<1%" if 0 < share <= 0.005 else f"{share:.0%}"
