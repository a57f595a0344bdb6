"""A portfolio's weights, stacked, along a logarithmic axis of ε."""

from collections.abc import Sequence

import numpy as np
from bokeh.models import HoverTool, NumeralTickFormatter, Range1d
from bokeh.palettes import Viridis256

from ...problem.checks import Array
from .. import style
from ..style import empty_source
from .parts import add_rule, along_radius, clipped, mark_decades

MOST_BANDS = 12
THINNEST_LABELLED = 0.055


class WeightsPlot:
    """`room` is the factor by which the axis goes on, to hold the assets' names."""

    def __init__(self, name: str, title: str, room: float) -> None:
        self._room = room
        self.bands = empty_source("xs", "ys", "colour", "asset", name=f"{name}-bands")
        self.labels = empty_source("x", "y", "text")
        plot = self.figure = along_radius(
            name, title=title, y_range=Range1d(0, 1), y_axis_label="share of wealth"
        )
        plot.yaxis.formatter = NumeralTickFormatter(format="0%")
        plot.grid.visible = False
        bands = plot.patches(source=self.bands, fill_color="colour", line_color=style.PAPER)
        plot.add_tools(HoverTool(renderers=[bands], tooltips="@asset", visible=False))
        plot.text(
            source=self.labels, anchor="center_left", x_offset=5, **style.label_style(size=11)
        )
        self.halo = add_rule(plot, style.PAPER, line_width=6)
        self.now = add_rule(plot)

    def draw(self, radii: Array, weights: Array, names: Sequence[str], eps: float) -> None:
        """`weights` has rows for the radii so far. An ε off the axis is marked at its end."""
        known = radii[: len(weights)].tolist()
        weights, names, colours = _bands(weights, names)
        tops = weights.cumsum(axis=1)
        outlines = np.vstack([tops, (tops - weights)[::-1]])
        style.refill(
            self.bands,
            {
                "xs": [known + known[::-1]] * len(names),
                "ys": outlines.T.tolist(),
                "colour": colours,
                "asset": names,
            },
        )
        rows, wide = np.nonzero(weights[-1:] >= THINNEST_LABELLED)
        style.refill(
            self.labels,
            {
                "x": np.repeat(known[-1:], len(wide)),
                "y": (tops - weights / 2)[rows - 1, wide],
                "text": [clipped(names[j], 11) for j in wide],
            },
        )
        for rule in (self.halo, self.now):
            style.refill(rule, {"x": [float(np.clip(eps, radii[0], radii[-1]))]})
        mark_decades(self.figure, radii.tolist(), self._room)


def _bands(weights: Array, names: Sequence[str]) -> tuple[Array, list[str], list[str]]:
    """The assets that are ever held most, and the rest as one grey band."""
    if len(names) <= MOST_BANDS:
        # BokehJS can paint with stale indices, and fail, just after the number of patches falls.
        spare = MOST_BANDS - len(names)
        colours = _shades(len(names)) + [style.ORDINARY] * spare
        return np.pad(weights, ((0, 0), (0, spare))), [*names, *[""] * spare], colours
    kept = np.sort(np.argsort(-weights.max(axis=0, initial=0))[: MOST_BANDS - 1])
    rest = np.delete(weights, kept, axis=1)
    labels = [*(names[j] for j in kept), f"{rest.shape[1]} others"]
    colours = [*_shades(len(kept)), style.ORDINARY]
    return np.column_stack([weights[:, kept], rest.sum(axis=1)]), labels, colours


def _shades(count: int) -> list[str]:
    return [Viridis256[shade] for shade in np.linspace(30, 250, count).astype(int)]
