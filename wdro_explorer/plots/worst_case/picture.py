"""The main picture: samples, fits, the cost's ball, and what the adversary does."""

from typing import Any

import numpy as np
from bokeh.models import ColumnDataSource, CustomJS, DataRange1d, HoverTool, Legend, LegendItem

from .. import style
from .layers import Layers
from .lens import BAND, HALF_SIZE, outline, squeezed

COLUMNS = {
    "samples": "x y colour marker size stays row",
    "atoms": "x y from_x from_y bend_x bend_y head_x head_y "
    "colour marker size flip head angle ink row",
    "escaping": "x y text anchor label_y",
    "curves": " ".join(f"{c}_x {c}_y" for c in ("robust", "ordinary", "pinned", "ball", "wall")),
    "grid": "x0 y0 x1 y1",
    "ticks": "x y text anchor",
    "focus": "x y",
}
EVERY_FRAME = ("atoms", "escaping", "focus")
# The browser reports the hovered row only when it changes, not on every mouse move.
REPORT_HOVER = """
const rows = sources.flatMap((source) => source.inspected.indices.map((i) => source.data.row[i]))
if (rows[0] !== focus.tags[0]) focus.tags = rows.slice(0, 1)
"""


class WorstCasePicture:
    """One lasting figure. `draw` replaces only data, which is what keeps a drag quick."""

    def __init__(self) -> None:
        self.sources = {
            name: ColumnDataSource({column: [] for column in columns.split()}, name=name)
            for name, columns in COLUMNS.items()
        }
        width, height = HALF_SIZE * (1 + BAND) + 0.07
        places = {"x": [0, -width], "y": [-height, 0], "angle": [0, np.pi / 2], "text": ["", ""]}
        self.sources["titles"] = ColumnDataSource(places, name="titles")
        self.figure = style.new_figure(
            "worst-case", match_aspect=True, x_axis_type=None, y_axis_type=None, min_border=0
        )
        self.figure.styles = {"touch-action": "none"}  # a finger drags a sample, not the page
        self._key: dict[str, Any] = {}
        self._labels: dict[str, str] = {}
        self._draw_backdrop()
        self._draw_curves()
        self._draw_mass()
        legend = Legend(items=list(self._key.values()), orientation="horizontal", location="center")
        legend.update(spacing=10, margin=0, label_standoff=3, glyph_width=18, glyph_height=16)
        self.figure.add_layout(legend, "below")
        style.dress(self.figure)
        style.on_own_canvas(self.figure, *(self.sources[name] for name in EVERY_FRAME))

    def draw(self, layers: Layers) -> None:
        for name, columns in layers.sources.items():
            style.refill(self.sources[name], {**self.sources[name].data, **columns})
        if layers.labels != self._labels:
            self._labels = layers.labels
            for key, label in layers.labels.items():
                self._key[key].update(label={"value": label}, visible=bool(label))

    def highlight(self, row: int) -> None:
        """Ring a sample and every atom that its mass went to. Row −1 is none."""
        marks = [self.sources[name].data for name in ("samples", "atoms")]
        rings = {
            axis: [
                float(at)
                for data in marks
                for at in np.array(data[axis])[np.equal(data["row"], row)]
            ]
            for axis in "xy"
        }
        style.refill(self.sources["focus"], rings)

    def _draw_backdrop(self) -> None:
        plot, sources = self.figure, self.sources
        rim, box = outline(np.inf), outline(1)
        plot.patch(*rim.T, fill_color=style.BAND, line_color=style.MUTED, line_width=2)
        plot.patch(*box.T, fill_color=style.PAPER, line_color=style.GRID)
        rings = [outline(boxes).T for boxes in (10, 1000)]
        plot.multi_line(*map(list, zip(*rings, strict=True)), line_color=style.GRID)
        heights = squeezed(np.array([10, 1000, np.inf])) * HALF_SIZE[1] + [0, 0, 0.055]
        names = ["10× as far", "1,000×", "∞: the rim is infinitely far"]
        backing = {"background_fill_color": style.BAND, "padding": (3, 0)}
        look = style.label_style(style.MUTED, 11) | {"anchor": "center"}
        plot.text([0.3, 0.7], heights[:2], names[:2], **look, **backing)
        plot.text([0.0], heights[2:], names[2:], **look)
        corner = HALF_SIZE * (1 + BAND) + 0.13
        frame = plot.scatter([-corner[0], corner[0] - 0.1], [-corner[1], corner[1]], alpha=0)
        plot.x_range = DataRange1d(renderers=[frame], range_padding=0)
        plot.y_range = DataRange1d(renderers=[frame], range_padding=0)
        plot.segment("x0", "y0", "x1", "y1", source=sources["grid"], line_color=style.BAND)
        ticks = style.label_style(style.MUTED, 11)
        plot.text("x", "y", "text", anchor="anchor", source=sources["ticks"], **ticks)
        titles = style.label_style(size=13)
        plot.text("x", "y", "text", "angle", anchor="center", source=sources["titles"], **titles)

    def _draw_curves(self) -> None:
        plot, curves = self.figure, self.sources["curves"]
        for key, colour, marker in (
            ("negative", style.NEGATIVE, "circle"),
            ("positive", style.POSITIVE, "square"),
        ):
            self._explain(key, plot.scatter([np.nan], [np.nan], color=colour, marker=marker))
        ball = plot.patch("ball_x", "ball_y", source=curves, color=style.ACCENT, fill_alpha=0.12)
        for key, colour, width, dash in (
            ("robust", style.ROBUST, 3, "solid"),
            ("ordinary", style.ORDINARY, 2, "dashed"),
            ("pinned", style.INK, 2, "dotted"),
            ("wall", style.INK, 3, "solid"),
        ):
            look = {"line_color": colour, "line_width": width, "line_dash": dash}
            self._explain(key, plot.line(f"{key}_x", f"{key}_y", source=curves, **look))
        self._explain("ball", ball)

    def _draw_mass(self) -> None:
        plot, sources, red = self.figure, self.sources, style.ADVERSARY
        atoms, mark = sources["atoms"], {"marker": "marker", "size": "size", "fill_color": "colour"}
        hollow = {"fill_color": None, "line_color": red, "line_width": 2}
        arrows = {"source": atoms, "color": red, "alpha": "ink"}  # fainter when they are many
        plot.segment("from_x", "from_y", "bend_x", "bend_y", **arrows, line_width=1.5)
        plot.segment("bend_x", "bend_y", "x", "y", **arrows, line_width=1.5, line_dash="dotted")
        plot.scatter("head_x", "head_y", "head", "angle", **arrows, marker="triangle")
        hoverable = [
            plot.scatter(
                source=sources["samples"], line_color="colour", fill_alpha="stays", **mark
            ),
            plot.scatter(source=atoms, line_color=red, **mark),
        ]
        plot.scatter(source=atoms, size="flip", **hollow)
        plot.scatter(source=sources["escaping"], size=20, line_dash="dotted", **hollow)
        label = style.label_style(red, 13) | {"text_font_style": "bold"}
        plot.text("x", "label_y", "text", anchor="anchor", source=sources["escaping"], **label)
        plot.scatter(source=sources["focus"], size=24, **hollow | {"line_color": style.INK})
        self._explain("moved", plot.line([np.nan], [np.nan], color=red, line_width=1.5))
        self._explain("flipped", plot.scatter([np.nan], [np.nan], size=12, **hollow))
        arguments = {"sources": [sources["samples"], atoms], "focus": sources["focus"]}
        report = CustomJS(args=arguments, code=REPORT_HOVER)
        plot.add_tools(
            HoverTool(renderers=hoverable, tooltips=None, callback=report, visible=False)
        )

    def _explain(self, key: str, renderer: Any) -> None:
        self._key[key] = LegendItem(visible=False, renderers=[renderer])
