"""What the figures along ε share: labelled vertical lines, axes and a legend."""

from typing import Any

import numpy as np
from bokeh.models import ColumnDataSource, Range1d

from .. import style
from ..numbers import short


class Mark:
    """A line at one radius, labelled at a share `height` of the figure. Off the axis, an arrow."""

    def __init__(self, plot: Any, name: str, colour: str, dash: str, height: float) -> None:
        self._plot = plot
        columns: dict[str, Any] = {"x": [], "line": [], "text": [], "anchor": []}
        self.source = ColumnDataSource(columns, name=f"{plot.name}-{name}")
        plot.vspan(x="line", source=self.source, color=colour, line_dash=dash, line_width=1.5)
        look = style.label_style(colour) | {"background_fill_color": style.PAPER, "padding": (4, 1)}
        plot.text(y=height, source=self.source, anchor="anchor", y_range_name="share", **look)

    def move(self, eps: float | None, label: str = "") -> None:
        if eps is None:
            style.refill(self.source, {name: [] for name in self.source.data})
            return
        low, high = self._plot.x_range.start, self._plot.x_range.end
        eps = float(eps)
        x = min(max(eps, low), high)
        middle = (low * high) ** 0.5 if low > 0 else high / 2
        text = f"{'← ' * (eps < low)}{label} {short(eps)}{' →' * (eps > high)}" if label else ""
        columns = {
            "x": [x],
            "line": np.array([x if x == eps else np.nan]),
            "text": [text],
            "anchor": ["center_right" if x > middle else "center_left"],
        }
        style.refill(self.source, columns)


def radius_figure(name: str, y_label: str, scale: str = "log", **options: Any) -> Any:
    plot = style.new_figure(
        name,
        x_axis_type=scale,
        x_range=Range1d(1e-3, 1),
        y_range=Range1d(0, 1),
        x_axis_label="radius ε (mean transport cost)",
        y_axis_label=y_label,
        **{"min_border_left": 70} | options,
    )
    plot.extra_y_ranges = {"share": Range1d(0, 1)}
    return _dress(plot)


def frame(plot: Any, radii: Any, low: float, high: float) -> None:
    margin = 0.1 * (high - low) or 0.1 * abs(high) or 1.0
    plot.x_range.update(start=float(radii[0]), end=float(radii[-1]))
    plot.y_range.update(start=float(low - margin), end=float(high + margin))


def legend_above(plot: Any) -> None:
    legend = plot.legend[0]
    legend.update(orientation="horizontal", location="left", margin=0, spacing=12)
    plot.add_layout(legend, "above")
    _dress(plot)


def _dress(plot: Any) -> Any:
    """A toolbar inside the figure would swallow clicks on the largest radii."""
    style.dress(plot).update(toolbar_inner=False)
    return plot
