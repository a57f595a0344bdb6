"""The classic experiment along ε: the true cost, and how often the guarantee covers it."""

import numpy as np
from bokeh.models import DataRange1d, NumeralTickFormatter, Range1d

from ...studies.decisions import ClassicExperiment
from .. import style
from ..style import empty_source
from .parts import add_rule, along_radius, finish_legend, mark_decades


class ExperimentPlots:
    """ε = 0 has no place on a logarithmic axis, so its cost is a level line."""

    def __init__(self) -> None:
        columns = ("x", "mean", "low", "high", "ordinary", "ideal", "reliability")
        curves = self.curves = empty_source(*columns, name="experiment")
        self.best = empty_source("x", "y")

        cost = self.cost = along_radius(
            "true-cost",
            title="True cost, out of sample",
            y_axis_label="mean loss + ρ × CVaR",
            y_range=DataRange1d(range_padding=0.35),
        )
        robust = {"source": curves, "color": style.ROBUST}
        cost.line("x", "mean", line_width=3, legend_label="mean", **robust)
        cost.varea("x", "low", "high", alpha=0.18, legend_label="20% to 80%", **robust)
        guide = {"source": curves, "color": style.ORDINARY, "line_width": 2}
        cost.line("x", "ordinary", line_dash="dashed", legend_label="mean at ε = 0", **guide)
        cost.line("x", "ideal", line_dash="dotted", legend_label="knowing the market", **guide)
        cost.scatter(source=self.best, color=style.ROBUST, size=12, line_color=style.PAPER)
        finish_legend(cost)

        held = self.reliability = along_radius(
            "reliability",
            title="Reliability: true cost ≤ guarantee",
            y_axis_label="share of repetitions",
            y_range=Range1d(-0.03, 1.03),
        )
        held.yaxis.formatter = NumeralTickFormatter(format="0%")
        held.line("x", "reliability", source=curves, color=style.ADVERSARY, line_width=3)
        self.rules = [add_rule(plot, line_width=1) for plot in (cost, held)]

    def draw(self, run: ClassicExperiment) -> None:
        """The run's first radius must be 0."""
        radii, mean, (low, high) = run.radii[1:], run.mean_cost, run.cost_band
        style.refill(
            self.curves,
            {
                "x": radii,
                "mean": mean[1:],
                "low": low[1:],
                "high": high[1:],
                "ordinary": np.full(len(radii), mean[0]),
                "ideal": np.full(len(radii), run.best_possible),
                "reliability": run.reliability[1:],
            },
        )
        best = radii == run.best_radius
        style.refill(self.best, {"x": radii[best], "y": mean[1:][best]})
        for plot, rule in zip((self.cost, self.reliability), self.rules, strict=True):
            style.refill(rule, {"x": radii[best]})
            mark_decades(plot, radii.tolist())
