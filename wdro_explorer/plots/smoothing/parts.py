"""What these pictures share. One colour stands for each of the three objectives throughout."""

from typing import Any

from bokeh.models import ColumnDataSource, Legend

from .. import style

EXACT, SMOOTHED, SAMPLED = style.ADVERSARY, style.NEGATIVE, style.ACCENT


def keyed_figure(name: str, **options: Any) -> Any:
    """Its legend is a row above it, which covers nothing, and stacked ones have aligned frames."""
    plot = style.new_figure(name, min_border_left=76, min_border_right=14, **options)
    plot.add_layout(
        Legend(orientation="horizontal", location="left", margin=0, spacing=14), "above"
    )
    return style.dress(plot)


def add_rule(plot: Any, positions: ColumnDataSource, **look: Any) -> None:
    """Vertical guide lines, at the `x` of `positions`."""
    plot.vspan(
        "x", source=positions, line_color=style.ORDINARY, line_dash="dotted", line_width=1.5, **look
    )
