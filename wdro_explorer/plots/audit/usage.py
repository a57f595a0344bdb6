"""The rows and the features that the adversary uses."""

from typing import Any

import numpy as np
from bokeh.models import ColumnDataSource, CustomJS, HoverTool, NumeralTickFormatter, Range1d

from ...models.audit_case import Usage
from .. import style
from ..style import empty_source
from ..worst_case.picture import REPORT_HOVER
from .parts import add_key, clipped, list_figure, name_lines

MOST_FEATURES = 10
PADDING = 0.04
KINDS = ("negative", "positive", "loss added", "can be made wrong")


class UsagePicture:
    """A hovered row or feature is reported in the `tags` of `focus` or of `feature_focus`."""

    def __init__(self) -> None:
        self.rows = empty_source(
            "x", "y", "after", "reach", "colour", "marker", "ring", "row", name="audit-rows"
        )
        self.features = empty_source("y", "share", "height", "row", name="audit-features")
        self.focus = empty_source("x", "y", name="row-focus")
        self.feature_focus = empty_source("y", "share", "height", name="feature-focus")
        self.figures = [self._rows_figure(), self._features_figure()]

    def draw(self, usage: Usage) -> None:
        self._draw_rows(usage)
        top = usage.features.head(MOST_FEATURES)
        plot, shares = self.figures[1], top.harm_share.to_numpy()
        heights = name_lines(plot, top.feature)
        bars = {"y": heights, "share": shares, "height": [min(len(top) / 9, 0.65)] * len(top)}
        style.refill(self.features, bars | {"row": top.index.tolist()})
        plot.x_range.update(start=min(1.05 * shares.min(), 0), end=1.05 * shares.max() or 1)
        plot.visible = bool(shares.any())
        self.highlight(-1)
        self.highlight_feature(-1)

    def highlight(self, row: int) -> None:
        data = self.rows.data
        hit = np.equal(data["row"], row)
        heights = {*np.array(data["y"])[hit].tolist(), *np.array(data["after"])[hit].tolist()}
        ends = sorted(height for height in heights if not np.isnan(height))
        style.refill(self.focus, {"x": np.array(data["x"])[hit].tolist() * len(ends), "y": ends})

    def highlight_feature(self, feature: int) -> None:
        hit = np.equal(self.features.data["row"], feature)
        columns = {
            name: np.array(self.features.data[name])[hit] for name in self.feature_focus.data
        }
        style.refill(self.feature_focus, columns)

    def _draw_rows(self, usage: Usage) -> None:
        fit, problem, plot = usage.fit, usage.fit.problem, self.figures[0]
        rows, classifies = usage.drawn, problem.loss.classifies
        positive = (problem.targets[rows] > 0) & classifies
        losses = problem.loss.value(fit.arguments[rows])
        fragile = np.isin(rows, [] if usage.fragile is None else usage.fragile.index)
        after = usage.rows.worst_loss.reindex(rows).to_numpy()
        # The one row that escapes would otherwise squash all the others flat.
        ceiling = 2.5 * losses.max() if usage.worst.asymptotic and losses.any() else np.inf
        columns = {
            "x": fit.arguments[rows],
            "y": losses,
            "after": np.minimum(after, ceiling),
            "reach": np.where(after > ceiling, 13, 6),
            "colour": np.where(positive, style.POSITIVE, style.NEGATIVE).tolist(),
            "marker": np.where(positive, "square", "circle").tolist(),
            "ring": np.where(fragile, losses, np.nan),
            "row": rows,
        }
        style.refill(self.rows, columns)
        names = ("row", "") if problem.classes is None else map(clipped, problem.classes)
        for kind, name in zip(KINDS, names, strict=False):
            self._key[kind].update(label={"value": name}, visible=bool(name))
        added = "loss added, off the scale" if (after > ceiling).any() else "loss added"
        self._key["loss added"].update(label={"value": added}, visible=len(usage.rows) > 0)
        self._key["can be made wrong"].visible = bool(fragile.any())
        plot.yaxis.axis_label = f"the row's {problem.loss.title}"
        self._frame_rows(usage)

    def _frame_rows(self, usage: Usage) -> None:
        """Rows far on the right side, which nobody touches, would crowd the others together."""
        plot, t = self.figures[0], usage.fit.arguments
        low, high = float(t.min()), float(t.max())
        label = "residual: prediction less target, in the target's unit"
        if usage.fit.problem.loss.classifies:
            tables = [table for table in (usage.rows, usage.fragile) if table is not None]
            used = max(t[table.index].max(initial=max(low, 0) + 1) for table in tables)
            high = min(high, used + (used - low) / 2)
            hidden = np.count_nonzero(t > high + PADDING * (high - low))
            label = "margin: the score for the true class"
            label += f" ({hidden:,} rows lie further right)" * bool(hidden)
        pad = PADDING * (high - low) or 1.0
        plot.x_range.update(start=low - pad, end=high + pad)
        plot.xaxis.axis_label = label

    def _rows_figure(self) -> Any:
        plot = style.new_figure("adversary-rows", x_range=Range1d(0, 1))
        rows, red = self.rows, style.ADVERSARY
        added = plot.segment("x", "y", "x", "after", source=rows, color=red, line_alpha=0.6)
        plot.scatter("x", "after", "reach", source=rows, color=red, marker="triangle")
        hollow = {"fill_color": None, "line_color": style.ACCENT}
        rings = plot.scatter("x", "ring", source=rows, size=13, **hollow)
        dots = plot.scatter(source=rows, color="colour", marker="marker", size=7, fill_alpha=0.7)
        plot.scatter(source=self.focus, size=22, fill_color=None, color=style.INK, line_width=2)
        classes = [
            plot.scatter([np.nan], [np.nan], color=colour, marker=marker)
            for colour, marker in ((style.NEGATIVE, "circle"), (style.POSITIVE, "square"))
        ]
        self._key = add_key(plot, dict(zip(KINDS, [*classes, added, rings], strict=True)))
        _report_hover(plot, dots, rows, self.focus)
        return plot

    def _features_figure(self) -> Any:
        plot = list_figure("adversary-features", x_axis_label="the feature's share of the harm")
        plot.xaxis.formatter = NumeralTickFormatter(format="0.[0]%")
        shape = {"y": "y", "right": "share", "height": "height"}
        bars = plot.hbar(source=self.features, color=style.ADVERSARY, fill_alpha=0.75, **shape)
        outline = {"fill_color": None, "line_color": style.INK, "line_width": 2}
        plot.hbar(source=self.feature_focus, **outline, **shape)
        _report_hover(plot, bars, self.features, self.feature_focus)
        return plot


def _report_hover(
    plot: Any, renderer: Any, source: ColumnDataSource, focus: ColumnDataSource
) -> None:
    report = CustomJS(args={"sources": [source], "focus": focus}, code=REPORT_HOVER)
    plot.add_tools(HoverTool(renderers=[renderer], tooltips=None, callback=report, visible=False))
