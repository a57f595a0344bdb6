"""A portfolio's cost on later periods than it was fitted to, along ε."""

from typing import TYPE_CHECKING

import numpy as np

from .. import style
from ..style import empty_source
from .parts import add_rule, along_radius, mark_decades

if TYPE_CHECKING:
    from ...studies.radius import CrossValidation


class ValidationPlot:
    def __init__(self) -> None:
        self.curve = empty_source("x", "y", name="held-out")
        self.best = empty_source("x", "y")
        plot = self.figure = along_radius("validation", y_axis_label="held-out cost")
        self.now = add_rule(plot, line_width=1)
        plot.line(source=self.curve, color=style.ROBUST, line_width=2)
        plot.scatter(source=self.best, color=style.ROBUST, size=9)

    def draw(self, validation: "CrossValidation", eps: float) -> None:
        radii, costs = validation.radii, validation.held_out_loss
        chosen = radii == validation.eps
        style.refill(self.curve, {"x": radii, "y": costs})
        style.refill(self.best, {"x": radii[chosen], "y": costs[chosen]})
        style.refill(self.now, {"x": [float(np.clip(eps, radii[0], radii[-1]))]})
        mark_decades(self.figure, radii.tolist())
