"""What the audit's figures have in common: each model's look, and two kinds of axes."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from bokeh.models import FactorRange, Legend, LegendItem, Range1d

from ...problem.fit import Fit
from .. import style
from ..style import empty_source

LONGEST_NAME = 26


class Look(NamedTuple):
    label: str
    colour: str
    dash: str
    marker: str


LOOKS = {
    "given": Look("your model", style.ACCENT, "solid", "diamond"),
    "robust": Look("robust fit", style.ROBUST, "solid", "circle"),
    "ordinary": Look("ordinary fit", style.ORDINARY, "dashed", "square"),
}


def subject(fit: Fit) -> str:
    """The key in LOOKS of the model under audit."""
    return "given" if fit.solver is None else "robust"


def clipped(name: object) -> str:
    text = str(name)
    return text if len(text) <= LONGEST_NAME else f"{text[:14]}…{text[15 - LONGEST_NAME :]}"


def add_key(plot: Any, renderers: Mapping[str, Any]) -> dict[str, LegendItem]:
    """A legend above the figure. The items are returned by their first labels."""
    items = {
        label: LegendItem(label={"value": label}, renderers=[renderer])
        for label, renderer in renderers.items()
    }
    legend = Legend(items=list(items.values()), orientation="horizontal", location="left")
    legend.update(spacing=12, margin=0, label_standoff=3, glyph_height=14, label_height=14)
    plot.add_layout(legend, "above")
    style.dress(plot)
    return items


def list_figure(name: str, **options: Any) -> Any:
    """A figure with one line for each name. Line k is at height k + ½, counted from the bottom."""
    plot = style.new_figure(name, y_range=FactorRange(""), x_range=Range1d(0, 1), **options)
    plot.ygrid.visible = False
    plot.yaxis.major_tick_line_color = None
    return plot


def name_lines(plot: Any, names: Iterable[object]) -> list[float]:
    """Label a `list_figure` from the top down, and return the lines' heights."""
    # Factors must differ, which clipped names need not: invisible spaces tell them apart.
    factors = [clipped(name) + "\u200b" * k for k, name in enumerate(names)][::-1]
    plot.y_range.factors = factors
    return [k + 0.5 for k in reversed(range(len(factors)))]


class ModelLines:
    """A line for each model. The lines of a model that `draw` is not given are hidden."""

    def __init__(self, name: str, dots: bool = False, **options: Any) -> None:
        self.figure = style.new_figure(
            name, x_range=Range1d(0.1, 1), y_range=Range1d(0, 1), min_border_left=70, **options
        )
        self.sources = {key: empty_source("x", "y", name=f"{name}-{key}") for key in LOOKS}
        self.lines = {}
        for key, (_, colour, dash, marker) in reversed(LOOKS.items()):
            look = {"source": self.sources[key], "color": colour}
            self.lines[key] = self.figure.line(line_width=2.5, line_dash=dash, **look)
            if dots:
                self.figure.scatter(marker=marker, size=7, **look)
        self._key: dict[str, LegendItem] = {}
        style.dress(self.figure)

    def explain(self, others: Mapping[str, Any]) -> dict[str, LegendItem]:
        models = {look.label: self.lines[key] for key, look in LOOKS.items()}
        self._key = add_key(self.figure, {**models, **others})
        return self._key

    def draw(self, x: Any, heights: Mapping[str, Any], top: float) -> None:
        for key, source in self.sources.items():
            drawn = key in heights
            columns = {"x": x, "y": heights[key]} if drawn else {"x": [], "y": []}
            style.refill(source, {name: np.array(values) for name, values in columns.items()})
            if self._key:
                label = LOOKS[key].label
                unseen = drawn and np.nanmin(heights[key]) > top
                named = {"value": label + ", above the picture" * bool(unseen)}
                self._key[label].update(visible=drawn, label=named)
        low, high = float(np.nanmin(x)), float(np.nanmax(x))
        self.figure.x_range.update(start=low, end=high if high > low else low + 1)
        self.figure.y_range.end = 1.05 * float(top) or 1.0
