"""Colours, which mean the same in every view, and the look that all figures share.

The hues are Okabe and Ito's colour-blind-safe set, and serve on light and dark alike. Draw with
the light neutrals below: `apply_theme` swaps them for their dark counterparts.
"""

from pathlib import Path
from typing import Any

import numpy as np
from bokeh.core.properties import value
from bokeh.models import ColumnDataSource, CustomAction, CustomJS
from bokeh.plotting import figure

NEGATIVE = "#3d9bd6"  # the earlier class, and regression samples
POSITIVE = "#e69f00"  # the later class
ADVERSARY = "#d5500a"  # moves, worst cases and guarantees
ROBUST = "#009e73"  # the robust fit, and the method that converges
ORDINARY = "#8a909b"  # the fit that ignores the adversary, and guide lines
ACCENT = "#c070a8"  # the cost's ball, and a second series to compare

INK = "#1c2330"
MUTED = "#596273"
GRID = "#dfe3ea"
BAND = "#eff2f7"
PAPER = "#fefefe"
DARK = {INK: "#e9edf4", MUTED: "#a5aebf", GRID: "#353d4c", BAND: "#222936", PAPER: "#161b24"}

SEE_THROUGH = ":host { background: none !important; }"
# Bokeh paints half a pixel off, and never quite clears the first row and column of a canvas.
NO_FRINGE = ".bk-Canvas { clip-path: inset(1px 0 0 1px); }"
SAVE = Path(__file__).with_name("save_figure.js").read_text(encoding="utf-8")
FONT = "Inter, system-ui, sans-serif"


def new_figure(name: str, **options: Any) -> Any:
    """A Bokeh figure that fills its box and can be saved as `name`.png."""
    saver = CustomJS(args={"filename": f"{name}.png"}, code=SAVE)
    tool = CustomAction(icon="save", description="Save as a picture", callback=saver)
    defaults = {"tools": [tool], "sizing_mode": "stretch_both", "name": name}
    return dress(figure(**{**defaults, **options}))


def dress(plot: Any) -> Any:
    """Give any Bokeh figure the shared look. Call it again after adding glyphs or a legend."""
    plot.update(background_fill_color=PAPER, border_fill_color=PAPER, outline_line_color=None)
    plot.toolbar.update(logo=None, autohide=True, stylesheets=[SEE_THROUGH])
    plot.update(toolbar_location="right", toolbar_inner=True, stylesheets=[NO_FRINGE])
    for renderer in plot.renderers:  # nothing is selected or muted, and each glyph delays a visitor
        renderer.update(nonselection_glyph=None, muted_glyph=None)
    plot.grid.grid_line_color = GRID
    for axis in plot.axis:
        axis.update(axis_line_color=MUTED, major_tick_line_color=MUTED, minor_tick_line_color=None)
        axis.update(**text_style("major_label_", MUTED), **text_style("axis_label_", INK, 13))
    for legend in plot.legend:
        legend.update(background_fill_color=PAPER, border_line_color=None, padding=4)
        legend.update(**text_style("label_", INK))
    if plot.title:
        plot.title.update(**text_style("", INK, 13))
    return plot


def text_style(prefix: str = "", colour: Any = INK, size: int = 12) -> dict[str, Any]:
    style = {"color": colour, "font": FONT, "font_size": f"{size}px", "font_style": "normal"}
    return {f"{prefix}text_{name}": value for name, value in style.items()}


def label_style(colour: Any = INK, size: int = 12) -> dict[str, Any]:
    """For text glyphs, which would take a bare font name for the name of a column."""
    return text_style("", colour, size) | {"text_font": value(FONT)}


def on_own_canvas(plot: Any, *sources: ColumnDataSource) -> None:
    """Move these sources' glyphs to the overlay, which repaints without what lies under it."""
    for renderer in plot.renderers:
        if renderer.data_source in sources:
            renderer.level = "overlay"


def apply_theme(plot: Any, dark: bool) -> None:
    if not dark and "dark" not in plot.tags:
        return
    plot.tags = ["dark"] * dark
    swaps = DARK if dark else {night: day for day, night in DARK.items()}
    for model in plot.references():
        for name in model.properties():
            colour = getattr(model, name) if name.endswith("_color") else None
            if isinstance(colour, str) and colour in swaps:
                setattr(model, name, swaps[colour])


def refill(source: ColumnDataSource, columns: dict[str, Any]) -> None:
    """Replace a source's data, sending the browser only the columns that differ."""
    changed = {
        name: values
        for name, values in columns.items()
        if not _equal(source.data.get(name), values)
    }
    if len(changed) == len(columns):
        source.data = columns
    elif changed:
        source.data.update(changed)


def _equal(old: Any, new: Any) -> bool:
    if isinstance(old, np.ndarray) and isinstance(new, np.ndarray):
        return old.shape == new.shape and old.tobytes() == new.tobytes()
    return isinstance(old, list) and isinstance(new, list) and repr(old) == repr(new)


def empty_source(*columns: str, name: str | None = None) -> ColumnDataSource:
    return ColumnDataSource({column: [] for column in columns}, name=name)
