"""Mass, distance and gap against γ, on log axes."""

import numpy as np
from bokeh.models import ColumnDataSource, Range1d

from ...studies.escape import Escape, EscapeCurve
from .. import style
from ..numbers import short

SERIES = {"distance": style.ADVERSARY, "mass": style.NEGATIVE, "gap": style.ACCENT}


class DecayPlot:
    """The axes are fixed and γ falls to the right, so playing reads from left to right."""

    def __init__(self) -> None:
        self.curves = ColumnDataSource({name: [] for name in Escape._fields}, name="decay")
        self.marks = ColumnDataSource({"x": [], "y": [], "colour": []})
        self.labels = ColumnDataSource({"x": [], "y": [], "text": [], "colour": []})
        plot = self.figure = style.new_figure(
            "escape",
            x_axis_type="log",
            y_axis_type="log",
            x_range=Range1d(2, 5e-7),
            y_range=Range1d(1e-10, 1e10),
            x_axis_label="γ, falling",
        )
        plot.axis.ticker.desired_num_ticks = 4
        for name, colour in SERIES.items():
            plot.line("gamma", name, source=self.curves, color=colour, line_width=2)
        plot.scatter(source=self.marks, color="colour", size=9)
        look = style.label_style("colour") | {"text_font_style": "bold"}
        plot.text(source=self.labels, anchor="center_left", x_offset=6, **look)
        style.on_own_canvas(style.dress(plot), self.curves, self.marks, self.labels)

    def draw(self, curve: EscapeCurve | None, now: Escape | None) -> None:
        """Zeros have no place on a log axis, so they are named and not drawn."""
        points = np.array(curve if curve else np.empty((4, 0)))
        if now is not None:
            points = np.insert(points, np.count_nonzero(points[0] > now.gamma), now, axis=1)
        points[points <= 0] = np.nan
        style.refill(self.curves, dict(zip(Escape._fields, points.tolist(), strict=True)))
        if curve is not None:
            self._frame(points)
        values = {name: getattr(now, name) for name in SERIES} if now else {}
        drawn = {name: value for name, value in values.items() if value > 0}
        style.refill(
            self.marks,
            {
                "x": [now.gamma] * len(drawn) if now else [],
                "y": list(drawn.values()),
                "colour": [SERIES[name] for name in drawn],
            },
        )
        texts = [f"{name} {short(values[name], 2)}" if now else f"{name} of Q_γ" for name in SERIES]
        low, high = self.figure.y_range.start, self.figure.y_range.end
        heights = [low * (high / low) ** share for share in (0.93, 0.18, 0.07)]
        places = {"x": [self.figure.x_range.start] * len(SERIES), "y": heights}
        style.refill(self.labels, {**places, "text": texts, "colour": list(SERIES.values())})

    def _frame(self, points: np.ndarray) -> None:
        """Move an axis only in big steps, since each move lays the figure out again."""
        first, last = np.ceil(np.log10(points[0, 0])), np.floor(np.log10(points[0, -1]) + 1e-9)
        self.figure.x_range.update(start=2 * 10.0**first, end=10.0**last / 2)
        low, high = np.nanmin(points[1:], initial=1e-10), np.nanmax(points[1:], initial=1e10)
        bottom, top = np.floor(np.log10(low) / 5), np.ceil(np.log10(high) / 5)
        self.figure.y_range.update(start=1e5**bottom, end=1e5**top)
