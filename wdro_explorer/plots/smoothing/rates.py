"""The two distances of Theorem 2.3 against β, each under its rate."""

from typing import Any

from bokeh.models import Range1d

from ...models.smoothing_scenes import SMALLEST_BETA, RatesScene
from .. import style
from ..style import empty_source
from .parts import SMOOTHED, add_rule, keyed_figure

COLUMNS = ("betas", "value_error", "value_rate", "graph_distance", "graph_rate")


class RatesPicture:
    """β falls to the right, so convergence reads from left to right."""

    def __init__(self) -> None:
        self.sweep, self.now = empty_source(*COLUMNS, name="rates"), empty_source(*COLUMNS)
        self.beta = empty_source("x")
        self.figures = [
            self._figure("value_error", "value_rate", "largest error in value", "Cβ|log β|"),
            self._figure(
                "graph_distance",
                "graph_rate",
                "gradient graphs' distance",
                "√(2Cβ|log β|/L₁)",
            ),
        ]
        self.figures[0].xaxis.visible = False

    def draw(self, scene: RatesScene) -> None:
        for target, found in ((self.sweep, scene.sweep), (self.now, scene.now)):
            style.refill(target, {name: getattr(found, name) for name in COLUMNS})
        style.refill(self.beta, {"x": [scene.choice.beta]})

    def _figure(self, measured: str, rate: str, title: str, formula: str) -> Any:
        plot = keyed_figure(
            measured,
            x_axis_type="log",
            y_axis_type="log",
            x_range=Range1d(0.6, SMALLEST_BETA / 2),
            x_axis_label="β, falling",
            y_axis_label=title,
        )
        found = {"source": self.sweep, "color": SMOOTHED, "legend_label": "measured"}
        plot.line("betas", measured, line_width=2, **found)
        plot.scatter("betas", measured, size=6, **found)
        plot.line(
            "betas",
            rate,
            source=self.sweep,
            color=style.INK,
            line_dash="dashed",
            line_width=1.5,
            legend_label=f"the rate {formula}",
        )
        plot.scatter(
            "betas", measured, source=self.now, color=SMOOTHED, line_color=style.INK, size=13
        )
        add_rule(plot, self.beta)
        return plot
