"""Loss above and error rate below: against the radius, or against a growing stress."""

from typing import Any

import numpy as np
from bokeh.models import NumeralTickFormatter

from ...models.audit_case import Risks, Strain
from .. import style
from ..style import empty_source
from .parts import LOOKS, ModelLines, subject

OFF_SCALE = 4
"""A rival's loss leaves the picture past this multiple of the robust fit's."""


class RiskPicture:
    def __init__(self) -> None:
        axis: dict[str, Any] = {
            "x_axis_type": "log",
            "x_axis_label": "radius ε (mean transport cost)",
        }
        self.loss = ModelLines("worst-loss", **axis)
        self.error = ModelLines("error-range", **axis)
        self.figures = [self.loss.figure, self.error.figure]
        self.band = empty_source("x", "low", "high", name="error-band")
        self.now = [empty_source("x", name=f"{plot.name}-now") for plot in self.figures]
        self._band = self.error.figure.varea(
            "x", "low", "high", source=self.band, fill_alpha=0.13, level="underlay"
        )
        for plot, now in zip(self.figures, self.now, strict=True):
            plot.vspan(x="x", source=now, line_color=style.ADVERSARY, line_width=1.5)
        # A legend cannot draw a span, so an empty line stands in for it.
        stand_in = self.loss.figure.line([np.nan], [np.nan], color=style.ADVERSARY)
        self.loss.explain({"your ε": stand_in})
        self.error.figure.yaxis.formatter = NumeralTickFormatter(format="0%")

    def draw(self, risks: Risks) -> None:
        problem, own = risks.fit.problem, risks.curves[subject(risks.fit)]
        shown = own.radii > 0
        radii = own.radii[shown]
        losses = {name: curve.worst_loss[shown] for name, curve in risks.curves.items()}
        self.loss.draw(radii, losses, own.worst_loss.max())
        self.loss.figure.yaxis.axis_label = f"worst-case {problem.loss.title}"
        for now in self.now:
            style.refill(now, {"x": [problem.eps] if problem.eps else []})
        self.error.figure.visible = problem.loss.classifies
        if own.best_error is None or own.worst_error is None:
            return
        ranges = {
            name: np.concatenate([curve.worst_error[shown], [np.nan], curve.best_error[shown]])
            for name, curve in risks.curves.items()
            if curve.worst_error is not None and curve.best_error is not None
        }
        self.error.draw(np.concatenate([radii, [np.nan], radii]), ranges, 1.0)
        edges = {"x": radii, "low": own.best_error[shown], "high": own.worst_error[shown]}
        style.refill(self.band, edges)
        self._band.glyph.fill_color = LOOKS[subject(risks.fit)].colour
        self.error.figure.yaxis.axis_label = (
            "error rate, best to worst case"
            if own.errors_are_exact
            else "outer bounds on error rate"
        )


class StressPicture:
    def __init__(self) -> None:
        self.loss = ModelLines("stress-loss", dots=True)
        self.error = ModelLines("stress-error", dots=True, y_axis_label="held-out error rate")
        self.figures = [self.loss.figure, self.error.figure]
        self.clear = empty_source("x", "y", name="stress-clear")
        ring = self.loss.figure.scatter(
            source=self.clear, size=15, fill_color=None, line_color=style.INK
        )
        self._key = self.loss.explain({"clear winner": ring})
        self.error.figure.yaxis.formatter = NumeralTickFormatter(format="0.[0]%")

    def draw(self, strain: Strain) -> None:
        test, loss = strain.test, strain.fit.problem.loss
        models = {"robust": test.robust, "ordinary": test.ordinary}
        models |= {} if test.given is None else {"given": test.given}
        losses = {name: scores.loss for name, scores in models.items()}
        top = min(max(map(np.max, losses.values())), OFF_SCALE * test.robust.loss.max())
        self.loss.draw(test.levels, losses, max(top, losses[subject(strain.fit)].max()))
        clear = np.array(test.winner) != "neither"
        self._key["clear winner"].visible = bool(clear.any())
        better = np.minimum(test.robust.loss, test.ordinary.loss)
        style.refill(self.clear, {"x": test.levels[clear], "y": better[clear]})
        self.loss.figure.yaxis.axis_label = f"held-out {loss.title}"
        self.error.figure.visible = loss.classifies
        rates = {name: s.error_rate for name, s in models.items() if s.error_rate is not None}
        if rates:
            self.error.draw(test.levels, rates, max(map(np.max, rates.values())))
        for plot in self.figures:
            plot.xaxis.axis_label = test.axis_label
            plot.x_range.update(start=-0.02 * test.levels[-1], end=1.02 * test.levels[-1])
