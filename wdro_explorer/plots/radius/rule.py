"""The evidence behind a rule's choice of ε: a curve, a level, and where they meet."""

from typing import Any

import numpy as np

from ...studies.radius import Calibration, CrossValidation
from .. import style
from ..style import empty_source
from .marks import Mark, frame, radius_figure


class RulePlot:
    def __init__(self) -> None:
        self.curve, self.level = (
            empty_source("x", "y", name="rule"),
            empty_source("y", name="rule-level"),
        )
        self.others = empty_source("xs", "ys", name="rule-others")
        plot = self.figure = radius_figure("radius-rule", "", min_border_left=5)
        plot.xaxis.axis_label = "radius ε"
        plot.axis.ticker.desired_num_ticks = 4
        plot.multi_line(source=self.others, color=style.ORDINARY)
        plot.hspan(source=self.level, color=style.ORDINARY, line_dash="dashed")
        plot.line(source=self.curve, color=style.ACCENT, line_width=2.5)
        self.chosen = Mark(plot, "chosen", style.ACCENT, "dotted", 0.9)

    def draw(self, choice: Any) -> None:
        """A `CrossValidation`, `Calibration` or `ProfileRadius`. None clears the figure."""
        x = y = np.empty(0)
        others, level, label = [], [], self.figure.yaxis[0].axis_label
        if isinstance(choice, CrossValidation):
            x, y, label = choice.radii, choice.held_out_loss, "held-out loss"
            best = y.argmin()
            others, level = (
                list(choice.fold_losses.mean(axis=1)),
                [y[best] + choice.standard_error[best]],
            )
            frame(self.figure, x, y[best], max(min(y.max(), 2 * y[best]), level[0]))
        elif choice is not None:
            if isinstance(choice, Calibration):
                x, y, label = choice.radii, choice.coverage, "share covered"
            else:
                y, label = np.linspace(0.01, 0.999, 100), "chance it suffices"
                x = np.quantile(choice.draws, y).clip(1e-300)
            level = [choice.confidence]
            frame(self.figure, x, 0, 1)
        self.figure.yaxis.axis_label = label
        style.refill(self.curve, {"x": x, "y": y})
        style.refill(self.level, {"y": level})
        style.refill(self.others, {"xs": [x] * len(others), "ys": others})
        self.chosen.move(choice and choice.eps)
