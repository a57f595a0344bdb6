"""The three objectives along θ, and beneath them their slopes."""

import numpy as np
from bokeh.models import DataRange1d

from ...models.smoothing_scenes import SliceScene
from .. import style
from ..style import empty_source
from .parts import EXACT, SAMPLED, SMOOTHED, add_rule, keyed_figure


class SlicePicture:
    def __init__(self) -> None:
        self.values = empty_source("x", "exact", "smoothed", "sampled", name="slice")
        self.slopes = empty_source("x", "smoothed", "sampled")
        self.graph, self.kinks = (
            empty_source("x", "y"),
            empty_source("x", "left", "right", name="kinks"),
        )
        self.theta = empty_source("x")
        across = DataRange1d(range_padding=0)
        self.figures = value, slope = [
            keyed_figure("objectives", x_range=across, y_axis_label="objective, in units of loss"),
            keyed_figure("slopes", x_range=across, x_axis_label="θ", y_axis_label="slope in θ"),
        ]
        exact = {"color": EXACT, "line_width": 5.5}
        value.line("x", "exact", source=self.values, legend_label="exact F", **exact)
        slope.line(source=self.graph, legend_label="subdifferential ∂F", **exact)
        for plot, curves in ((value, self.values), (slope, self.slopes)):
            look = {"source": curves, "line_width": 2}
            plot.line("x", "smoothed", color=SMOOTHED, legend_label="smoothed", **look)
            plot.line(
                "x", "sampled", color=SAMPLED, line_dash="dashed", legend_label="sampled", **look
            )
            add_rule(plot, self.theta)
        for end in ("left", "right"):
            slope.scatter(
                "x",
                end,
                source=self.kinks,
                color=EXACT,
                size=10,
                legend_label="ends of a kink's segment",
            )
        value.xaxis.visible = False

    def draw(self, scene: SliceScene) -> None:
        cut = scene.cut
        rough = {"smoothed": cut.smoothed, "sampled": cut.sampled}
        values = {name: curve.values for name, curve in (rough | {"exact": cut.exact}).items()}
        slopes = {name: curve.slopes for name, curve in rough.items()}
        style.refill(self.values, {"x": cut.positions, **values})
        style.refill(self.slopes, {"x": cut.positions, **slopes})
        style.refill(self.graph, dict(zip("xy", cut.subdifferential.T.copy(), strict=True)))
        kinks = np.reshape(cut.kinks, (-1, 3)).T.copy()
        style.refill(self.kinks, dict(zip(("x", "left", "right"), kinks, strict=True)))
        style.refill(self.theta, {"x": [scene.choice.theta]})
        self.figures[1].legend.items[-1].visible = bool(cut.kinks)
