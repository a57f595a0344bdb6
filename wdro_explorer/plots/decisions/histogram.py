"""An outcome's distribution under the data and under the worst case, on shared bins."""

import numpy as np
from bokeh.models import DataRange1d, NumeralTickFormatter

from ...problem.checks import Array
from .. import style
from ..style import empty_source
from .parts import finish_legend

BINS = 20
SLIVER = 1e-3
"""An atom with less than this share of a sample is counted in the last bin, however far it is."""
SERIES = {"data": style.ORDINARY, "worst case": style.ADVERSARY}


class Histogram:
    def __init__(self, name: str, title: str, quantity: str) -> None:
        self.bars = empty_source("left", "right", *SERIES, name=f"{name}-bars")
        self.marks = empty_source("x", "colour")
        plot = self.figure = style.new_figure(
            name,
            title=title,
            x_axis_label=quantity,
            y_axis_label="probability",
            y_range=DataRange1d(start=0, range_padding=0.6),
        )
        plot.yaxis.formatter = NumeralTickFormatter(format="0%")
        plot.xgrid.visible = False
        bars = {"left": "left", "right": "right", "bottom": 0, "source": self.bars}
        plot.quad(top="data", color=style.ORDINARY, alpha=0.5, legend_label="data", **bars)
        plot.quad(
            top="worst case",
            color=style.ADVERSARY,
            fill_alpha=0.15,
            line_width=1.5,
            legend_label="worst case",
            **bars,
        )
        plot.vspan("x", source=self.marks, line_color="colour", line_width=2, line_dash="dashed")
        finish_legend(plot)

    def draw(self, data: Array, worst: Array, masses: Array, marks: dict[str, float]) -> None:
        """`marks` gives the position of a dashed line for each colour."""
        edges = np.histogram_bin_edges(np.append(data, worst[masses * len(data) > SLIVER]), BINS)
        heights = (
            np.histogram(data, edges)[0] / len(data),
            np.histogram(np.clip(worst, edges[0], edges[-1]), edges, weights=masses)[0],
        )
        bars = {k: np.where(h > 0, h, np.nan) for k, h in zip(SERIES, heights, strict=True)}
        style.refill(self.bars, {"left": edges[:-1], "right": edges[1:], **bars})
        style.refill(self.marks, {"x": list(marks.values()), "colour": list(marks)})
