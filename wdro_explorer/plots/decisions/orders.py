"""A newsvendor's order or cost along ε, with and without bounds on demand."""

from bokeh.models import DataRange1d

from ...models.decisions_newsvendor import NewsvendorScene
from .. import style
from ..style import empty_source
from .parts import add_rule, finish_legend

SERIES = {"unbounded": (style.ACCENT, "dashed"), "bounded": (style.ROBUST, "solid")}


class OrderCurves:
    """`quantity` names the attribute of each fit that is drawn."""

    def __init__(self, quantity: str, title: str, axis_label: str) -> None:
        self._quantity = quantity
        self.curves = empty_source("x", *SERIES, name=f"newsvendor-{quantity}-curves")
        self.marks = empty_source("x", *SERIES)
        plot = self.figure = style.new_figure(
            f"newsvendor-{quantity}",
            title=title,
            x_axis_label="radius ε, in units of demand",
            y_axis_label=axis_label,
            x_range=DataRange1d(range_padding=0.03),
            y_range=DataRange1d(start=0, range_padding=0.2),
        )
        self.now = add_rule(plot, line_width=1)
        for name, (colour, dash) in SERIES.items():
            look = {"color": colour, "line_dash": dash, "line_width": 2.5}
            plot.line("x", name, source=self.curves, legend_label=name, **look)
            plot.scatter("x", name, source=self.marks, color=colour, size=9)
        finish_legend(plot, location="bottom_right", orientation="vertical", spacing=0)

    def draw(self, scene: NewsvendorScene) -> None:
        stalls, eps = {name: getattr(scene, name) for name in SERIES}, [scene.shown.problem.eps]
        curves = {k: [getattr(fit, self._quantity) for fit in s.path] for k, s in stalls.items()}
        marks = {name: [getattr(stall.fit, self._quantity)] for name, stall in stalls.items()}
        style.refill(self.curves, {"x": scene.bounded.path.radii, **curves})
        style.refill(self.marks, {"x": eps, **marks})
        style.refill(self.now, {"x": eps})
