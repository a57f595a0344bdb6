"""Losses and coefficients along ε."""

import numpy as np
from bokeh.models import HoverTool

from ...problem.metric import spreads
from ...studies.radius import CrossValidation, RadiusTrace
from .. import style
from ..style import empty_source
from .marks import Mark, frame, legend_above, radius_figure

HEADROOM = 2
MOST_LINES = 60
MOST_LABELS = 5
LABEL_ROOM = 0.085
"""The share of the axis that one label needs."""


class LossPlot:
    """`now` and `chosen` are marks for the caller to move."""

    def __init__(self) -> None:
        self.curves = empty_source("eps", "training", "guarantee", name="losses")
        self.held_out = empty_source("eps", "loss", "low", "high", name="held-out")
        plot = self.figure = radius_figure("radius-losses", "mean loss")
        plot.varea("eps", "low", "high", source=self.held_out, color=style.ACCENT, alpha=0.18)
        for source, column, colour, label in (
            (self.curves, "guarantee", style.ADVERSARY, "worst-case guarantee"),
            (self.held_out, "loss", style.ACCENT, "held-out loss"),
            (self.curves, "training", style.ROBUST, "training loss"),
        ):
            plot.line(
                "eps", column, source=source, color=colour, line_width=2.5, legend_label=label
            )
        legend_above(plot)
        self.critical = Mark(plot, "critical", style.MUTED, "dashed", 0.06)
        self.chosen = Mark(plot, "chosen", style.ACCENT, "dotted", 0.85)
        self.now = Mark(plot, "now", style.INK, "solid", 0.95)

    def draw(self, trace: RadiusTrace, validation: CrossValidation | None = None) -> None:
        """Held-out loss is the `validation`'s with its standard error, or else the trace's own."""
        style.refill(
            self.curves,
            {"eps": trace.radii, "training": trace.training_loss, "guarantee": trace.guarantee},
        )
        eps = loss = error = np.empty(0)
        if validation is not None:
            eps, loss, error = validation.radii, validation.held_out_loss, validation.standard_error
        elif trace.held_out_loss is not None:
            eps, loss, error = trace.radii, trace.held_out_loss, np.zeros(len(trace.radii))
        style.refill(
            self.held_out, {"eps": eps, "loss": loss, "low": loss - error, "high": loss + error}
        )
        # An overfitted model's held-out loss, or a regression's guarantee at a finite κ, can grow
        # without limit. They leave the figure rather than flatten the rest.
        ceiling = max(HEADROOM * trace.training_loss.max(), 1.2 * trace.guarantee.min())
        top = min(max(trace.guarantee.max(), loss.max(initial=0)), ceiling)
        frame(self.figure, trace.radii[trace.radii > 0], trace.training_loss.min(), top)
        self.critical.move(trace.critical_radius or None, "critical radius")


class CoefficientPlot:
    """Each coefficient times its feature's standard deviation, so that they can be compared."""

    def __init__(self) -> None:
        self.lines = empty_source("xs", "ys", "feature", "colour", "width", name="coefficients")
        self.labels = empty_source("x", "y", "text", name="coefficient-labels")
        plot = self.figure = radius_figure("radius-coefficients", "coefficient × feature's s.d.")
        plot.hspan(y=[0], color=style.ORDINARY)
        lines = plot.multi_line(source=self.lines, color="colour", line_width="width")
        plot.add_tools(
            HoverTool(renderers=[lines], tooltips="@feature", line_policy="interp", visible=False)
        )
        plot.text(source=self.labels, anchor="bottom_left", x_offset=6, **style.label_style())
        self.critical = Mark(plot, "critical", style.MUTED, "dashed", 0.06)
        self.now = Mark(plot, "now", style.INK, "solid", 0.95)

    def draw(self, trace: RadiusTrace) -> None:
        problem, positive = trace.fits[0].problem, trace.radii > 0
        radii, effects = trace.radii[positive], trace.coefficients[positive] * spreads(problem.X)
        ranked = np.argsort(-np.abs(effects).sum(axis=0), kind="stable")[:MOST_LINES]
        frame(self.figure, radii, min(effects.min(), 0), max(effects.max(), 0))
        room = LABEL_ROOM * (self.figure.y_range.end - self.figure.y_range.start)
        named = ranked[:MOST_LABELS]
        labels: dict[float, list[str]] = {}  # lines that start close together share one label
        for j in sorted(named, key=lambda j: -effects[0, j]):
            start = float(effects[0, j])
            height = next((taken for taken in labels if taken - start < room), start)
            labels.setdefault(height, []).append(problem.feature_names[j][:24])
        drawn = ranked[::-1]
        self.lines.data = {
            "xs": [radii] * len(drawn),
            "ys": [effects[:, j].copy() for j in drawn],
            "feature": [problem.feature_names[j][:80] for j in drawn],
            "colour": [style.ROBUST if j in named else style.ORDINARY for j in drawn],
            "width": [2.5 if j in named else 1 for j in drawn],
        }
        self.labels.data = {
            "x": [radii[0]] * len(labels),
            "y": list(labels),
            "text": [", ".join(names) for names in labels.values()],
        }
        thinned = f"The {MOST_LINES} largest of {problem.d:,} coefficients"
        self.figure.title.text = thinned if problem.d > MOST_LINES else ""
        self.critical.move(trace.critical_radius or None)
