"""Bokeh figures in HTML files that work offline."""

from typing import Any

from bokeh.embed import components
from bokeh.resources import Resources
from markupsafe import Markup


def embed(figure: Any) -> Markup:
    """A figure or layout, for a page that also has `bokeh_library()`."""
    script, element = components(figure)
    return Markup(element + script)


def bokeh_library(widgets: bool = False) -> Markup:
    """BokehJS alone. Bokeh's own `file_html` would also link to every script that Panel has."""
    resources = Resources("inline", components=["bokeh", *["bokeh-widgets"] * widgets])
    return Markup("".join(f"<script>{code}</script>" for code in resources.js_raw))
